package frugal.yarn;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the command's reading of a configuration folder to Hadoop's own. */
class CommandReadingTest {
  private static final String SITE = "yarn-site.xml";

  @TempDir Path folder;

  private static String site(String inside) {
    return "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>"
        + inside
        + "</configuration>";
  }

  private static String property(String key, String value) {
    return "<property><name>" + key + "</name><value>" + value + "</value></property>\n";
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(folder.resolve(file).getParent());
    Files.write(folder.resolve(file), text.getBytes(UTF_8));
  }

  /**
   * Each setting as a NodeManager with the folder on its class path has it; null if that throws.
   */
  private Map<String, String> hadoopsReading() throws IOException {
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {folder.toUri().toURL()}, null) {
          @Override
          public URL getResource(String name) {
            boolean isDefault = name.equals("core-default.xml") || name.equals("yarn-default.xml");
            return isDefault ? ClassLoader.getSystemResource(name) : findResource(name);
          }
        }) {
      Configuration conf = new YarnConfiguration();
      conf.setClassLoader(loader);
      try {
        conf.size();
      } catch (RuntimeException e) {
        return null;
      }
      Map<String, String> reading = new TreeMap<>();
      for (Map.Entry<String, String> entry : conf) {
        String key = entry.getKey();
        String[] sources = conf.getPropertySources(key);
        String source = sources[sources.length - 1];
        if (source.endsWith("-site.xml")) {
          boolean isFinal = conf.getFinalParameters().contains(key);
          reading.put(key, describe(expanded(conf, key), source, isFinal));
        }
      }
      return reading;
    }
  }

  private static String expanded(Configuration conf, String key) {
    try {
      return conf.get(key);
    } catch (IllegalStateException circular) {
      return conf.getRaw(key);
    }
  }

  private static String describe(String value, String source, boolean isFinal) {
    return "'" + value + "' from " + source + (isFinal ? ", final" : "");
  }

  /** Asserts that the two agree, and returns the reading. */
  private Map<String, String> reading() throws Exception {
    Command run = new Command(folder, "check", folder.toString(), "--settings", "node", "--json");
    Map<String, String> reading = null;
    if (run.status == 0) {
      reading = new TreeMap<>();
      for (JsonObject it : new Gson().fromJson(run.output, JsonObject[].class)) {
        String value = it.get("value").getAsString();
        reading.put(
            it.get("key").getAsString(),
            describe(value, it.get("source").getAsString(), it.get("final").getAsBoolean()));
      }
    }
    String text = new String(Files.readAllBytes(folder.resolve(SITE)), UTF_8);
    assertEquals(hadoopsReading(), reading, text + "\n" + run.output);
    return reading;
  }

  @Test
  void oddlyWrittenPropertiesAreReadAlike() throws Exception {
    write(
        SITE,
        "\uFEFF<?xml version='1.0'?><?xml-stylesheet type='text/xsl' href='configuration.xsl'?>"
            + "<!DOCTYPE configuration [<!ENTITY host 'master'>]>"
            + site(
                property("\r\n  spaces ", " a\r\n b ")
                    + property("markup", "&host; &amp; <![CDATA[<b>]]><!-- no -->&#x41;<i>c</i>")
                    + property("blank", " ")
                    + property("empty", "")
                    + "<property name='short' value='' final='true'/>"
                    + "<property><value>1</value><name>backwards</name></property>"
                    + "<property><name>lost</name><value>1</value><name>kept</name></property>"
                    + "<property><name>case</name><value>1</value><final>TRUE</final></property>"
                    + "<Property><name>capital</name><value>1</value></Property>"
                    + "<configuration>"
                    + property("nested", "1")
                    + "</configuration>"));
    assertEquals("'master & <b>Ac' from yarn-site.xml", reading().get("markup"));
  }

  @Test
  void encodingsAreReadAlikeAndTheSameFilesAreRefused() throws Exception {
    String text = site(property("name", "Zoë"));
    String latin = "<?xml version='1.0' encoding='ISO-8859-1'?>" + text;
    for (byte[] bytes : new byte[][] {text.getBytes(UTF_16), latin.getBytes(ISO_8859_1)}) {
      Files.write(folder.resolve(SITE), bytes);
      assertEquals("'Zoë' from yarn-site.xml", reading().get("name"));
    }
    Files.write(folder.resolve(SITE), text.getBytes(ISO_8859_1));
    assertNull(reading());
    for (String broken :
        new String[] {
          "",
          "\n<?xml version='1.0'?>" + text,
          text + text,
          text + "x",
          site("<property>"),
          site("<!-- a -- b -->"),
          site(property("a", "b & c")),
          site(property("a", "&nbsp;")),
          site("<xi:include href='absent.xml'/>"),
          "<configuration><xi:include href='absent.xml'><xi:fallback/></xi:include></configuration>"
        }) {
      write(SITE, broken);
      assertNull(reading(), broken);
    }
  }

  @Test
  void everyOneOfYarnsDefaultsIsKnown() throws Exception {
    Configuration defaults = new Configuration(false);
    defaults.addResource("yarn-default.xml");
    StringBuilder probes = new StringBuilder();
    int count = 0;
    for (Map.Entry<String, String> entry : defaults) {
      // System properties are the daemon's own, and the table folds white space.
      String value = defaults.get(entry.getKey());
      if (entry.getKey().matches("yarn\\.[^%]*")
          && !(value + entry.getValue()).matches("(?s).*[$\\s].*")) {
        probes.append(property("probe." + count++, "${" + entry.getKey() + "}"));
      }
    }
    write(SITE, site(probes.toString()));
    assertTrue(reading().size() > 400);
  }

  @Test
  void generatedFoldersAreReadAlike() throws Exception {
    Random random = new Random(1);
    for (int round = 0; round < 60; round++) {
      write("more/inner.xml", site(generate(random)));
      write("more/outer.xml", site(generate(random, "more/inner.xml", "inner.xml")));
      write("core-site.xml", site(generate(random, "more/outer.xml")));
      String absolute = folder.resolve("more/inner.xml").toString();
      write(
          SITE,
          site(generate(random, "more/outer.xml", "absent.xml", absolute, "file:" + absolute)));
      assertNotNull(reading());
    }
  }

  private static String generate(Random random, String... includable) {
    StringBuilder text = new StringBuilder();
    for (int left = random.nextInt(6); left > 0; left--) {
      if (includable.length > 0 && random.nextInt(4) == 0) {
        text.append("<xi:include href='" + oneOf(random, includable) + "'>");
        text.append("<xi:fallback>" + generate(random) + "</xi:fallback></xi:include>");
        continue;
      }
      String value = "";
      for (int parts = random.nextInt(4); parts > 0; parts--) {
        value += random.nextBoolean() ? "${" + key(random) + "}" : fragment(random);
      }
      String ending = random.nextInt(5) == 0 ? "<final>true</final></property>" : "</property>";
      text.append(property(key(random), value).replace("</property>", ending));
    }
    return text.toString();
  }

  /** Some keys of our own, one with a default, and one under both its names. */
  private static String key(Random random) {
    return oneOf(
        random,
        "a",
        "b",
        "c",
        "yarn.resourcemanager.hostname",
        "yarn.resourcemanager.zk-address",
        "hadoop.zk.address");
  }

  private static String fragment(Random random) {
    return oneOf(
        random, "a", " ", "$", "${", "}", "${}", "${env.HOME}", "${env.NONE:-b}", "${env.NONE}");
  }

  private static String oneOf(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
