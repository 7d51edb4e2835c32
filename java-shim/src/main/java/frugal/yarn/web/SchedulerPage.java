package frugal.yarn.web;

import com.google.inject.Inject;
import frugal.yarn.scheduler.Reports;
import frugal.yarn.scheduler.Status;
import java.util.Objects;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RmView;
import org.apache.hadoop.yarn.webapp.SubView;
import org.apache.hadoop.yarn.webapp.hamlet2.Hamlet;
import org.apache.hadoop.yarn.webapp.view.HtmlBlock;
import org.apache.hadoop.yarn.webapp.view.HtmlPage;

/** The ResourceManager's Scheduler page: an {@link Overview} in Hadoop's own frame. */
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
      Reports reports = Backend.of(manager).reports;
      Viewer viewer = new Viewer(manager, reports, request());
      Status status = viewer.status();
      String nodes = reports.get("nodes");
      if (status == null || nodes == null) {
        html.p().__("Frugal is rebuilding its engine.").__();
        return;
      }
      String search = Objects.toString(request().getParameter("find"), "").trim();
      Overview overview = new Overview(url("app"), search);
      html.div()._r(overview.draw(status, nodes, viewer.timeline())).__();
    }
  }
}
