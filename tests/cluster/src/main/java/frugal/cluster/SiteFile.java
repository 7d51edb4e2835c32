package frugal.cluster;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes Hadoop's configuration files. */
final class SiteFile {
  private static final String XINCLUDE = "http://www.w3.org/2001/XInclude";

  private SiteFile() {}

  /** The settings that every cluster has in the named file. */
  static Map<String, String> standard(String name) throws IOException {
    var properties = new Properties();
    properties.load(new StringReader(Resources.text(name + ".properties")));
    var settings = new TreeMap<String, String>();
    properties.forEach((key, value) -> settings.put((String) key, (String) value));
    return settings;
  }

  /** Writes the settings, which override any in the included files. */
  static void write(Path file, Map<String, String> settings, Path... included) throws IOException {
    try (var out = Files.newBufferedWriter(file)) {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
      xml.writeStartElement("configuration");
      xml.writeNamespace("xi", XINCLUDE);
      for (Path other : included) {
        xml.writeEmptyElement("xi", "include", XINCLUDE);
        xml.writeAttribute("href", other.toString());
      }
      for (var setting : settings.entrySet()) {
        xml.writeCharacters("\n");
        xml.writeStartElement("property");
        element(xml, "name", setting.getKey());
        element(xml, "value", setting.getValue());
        xml.writeEndElement();
      }
      xml.writeEndDocument();
      xml.close();
    } catch (XMLStreamException e) {
      throw new IOException("Cannot write " + file, e);
    }
  }

  private static void element(XMLStreamWriter xml, String tag, String text)
      throws XMLStreamException {
    xml.writeStartElement(tag);
    xml.writeCharacters(text);
    xml.writeEndElement();
  }
}
