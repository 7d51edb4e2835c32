package frugal.yarn.web;

import com.google.gson.JsonObject;
import com.google.inject.Inject;
import frugal.jni.EngineException;
import frugal.jni.Native;
import java.util.Objects;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RmView;
import org.apache.hadoop.yarn.webapp.SubView;
import org.apache.hadoop.yarn.webapp.WebAppException;
import org.apache.hadoop.yarn.webapp.hamlet2.Hamlet;
import org.apache.hadoop.yarn.webapp.view.HtmlBlock;
import org.apache.hadoop.yarn.webapp.view.HtmlPage;

/** The ResourceManager's Scheduler page: the library's markup in Hadoop's own frame. */
public final class SchedulerPage extends RmView {
  @Override
  protected void preHead(Hamlet.HTML<HtmlPage.__> html) {
    commonPreHead(html);
    setTitle("Frugal");
  }

  @Override
  protected Class<? extends SubView> content() {
    return Content.class;
  }

  static final class Content extends HtmlBlock {
    private final ResourceManager manager;

    @Inject
    Content(ResourceManager manager, ViewContext context) {
      super(context);
      this.manager = manager;
    }

    @Override
    protected void render(Block html) {
      Viewer viewer = new Viewer(manager, Backend.of(manager).reports, request());
      String status = viewer.status();
      String nodes = viewer.nodes();
      String history = viewer.history("");
      String timeline = viewer.timeline();
      if (status == null || nodes == null || history == null || timeline == null) {
        html.p().__("Frugal is rebuilding its engine.").__();
        return;
      }
      JsonObject wish = new JsonObject();
      wish.addProperty("job_pages", url("app"));
      wish.addProperty("search", Objects.toString(request().getParameter("find"), "").trim());
      try {
        html.div()._r(Native.drawPage(wish.toString(), status, nodes, history, timeline)).__();
      } catch (EngineException e) {
        throw new WebAppException("Frugal cannot draw its page: " + e.getMessage(), e);
      }
    }
  }
}
