package frugal.yarn;

import static frugal.kit.replay.Job.FOREVER;
import static frugal.kit.replay.Run.Role.MAP;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.replay.Application;
import frugal.kit.replay.Job;
import frugal.kit.replay.Job.Tasks;
import frugal.kit.replay.Node;
import frugal.kit.replay.NodeSpec;
import frugal.kit.replay.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;

/**
 * The Scheduler page in a real browser. It leaves {@code target/scheduler-page.png}, for the docs.
 */
@Tag("long")
class PageTest extends RmFixture {
  private static final String DISK = "1/1 local-dirs usable space is below configured utilization";
  private static final String MARKUP = "<img src=x onerror=\"document.title='taken'\">";

  private String web;
  private ChromeDriver browser;

  @BeforeEach
  void serveAndBrowse() throws IOException {
    Setup setup = setup(FRUGAL).speedup(2).set(MASTER_SHARE, 0.5);
    web = setup.addWebServer();
    start(setup);
    browser = Browser.open(1400, 1300);
  }

  @AfterEach
  void closeTheBrowser() {
    if (browser != null) {
      browser.quit();
    }
  }

  @Test
  void showsSickNodesFirstAndWhereAnEndedJobsTimeWent() throws IOException {
    cluster.add(new NodeSpec("pi-1", 4096));
    cluster.add(new NodeSpec("pi-2", 4096));
    Application warmUp = cluster.submit(Job.masterOnly("thrift server", FOREVER).user("ben"));
    awaitHeartbeats(warmUp, 1);
    cluster.add(new NodeSpec("pi-3", 2048, 4, 0.5, 0));
    Node full = cluster.add(new NodeSpec("pi-5", 1024));
    cluster.awaitQuiet();
    full.reportHealth(DISK);
    Application sort =
        cluster.submit(
            Job.mapReduce("nightly sort", new Tasks(30, 1024, 8), new Tasks(2, 1024, 6))
                .user("amy"));
    awaitRunning(sort, MAP, 8);
    Node broken = cluster.add(new NodeSpec("pi-4", 3072));
    broken.failTasks(true);
    awaitSuccess(sort);
    Application count =
        cluster.submit(
            Job.mapReduce("word count", new Tasks(40, 1024, FOREVER), Tasks.NONE).user("amy"));
    awaitTold(count, "waits");
    awaitHeartbeats(count, 8);

    browser.get(web + "/cluster/scheduler");
    Files.write(Path.of("target/scheduler-page.png"), browser.getScreenshotAs(OutputType.BYTES));
    List<String> nodes = rows("Nodes");
    assertMatches(full.id() + ".*unhealthy.*" + DISK + ".*", nodes.get(0));
    assertMatches(broken.id() + ".*failing.*tasks failed.*", nodes.get(1));
    assertMatches(
        ".*nightly sort.*succeeded after.*waited.*failed, \\d+ on " + broken.id() + ".*",
        rows("Ended jobs").get(0));
    assertMatches(".*word count.*waits.*", rows("Jobs").get(0));
    assertEquals(true, browser.executeScript("return document.body.scrollWidth <= innerWidth"));

    browser.findElement(By.name("find")).sendKeys("unhealthy", Keys.ENTER);
    cluster.await("the search is answered", () -> browser.getCurrentUrl().contains("find="));
    assertEquals(1, rows("Nodes").size());
  }

  @Test
  void runsNoMarkupFromANameOrAHealthReport() {
    cluster.add(new NodeSpec("pi-1", 4096));
    cluster.add(new NodeSpec("pi-2", 1024)).reportHealth(MARKUP);
    awaitSuccess(cluster.submit(Job.masterOnly(MARKUP, 3)));
    cluster.awaitQuiet();

    browser.get(web + "/cluster/scheduler");
    assertTrue(rows("Nodes").get(0).contains(MARKUP) && rows("Ended jobs").get(0).contains(MARKUP));
    assertEquals(List.of(), browser.findElements(By.cssSelector(".frugal img")));
    assertEquals("Frugal", browser.getTitle());
  }

  /** The visible text of each row of the table under a heading. */
  private List<String> rows(String heading) {
    By rows = By.xpath("//h2[.='" + heading + "']/following-sibling::*[1]//tr[td]");
    return browser.findElements(rows).stream().map(WebElement::getText).toList();
  }

  private static void assertMatches(String pattern, String text) {
    assertTrue(text.matches("(?s)" + pattern), text);
  }
}
