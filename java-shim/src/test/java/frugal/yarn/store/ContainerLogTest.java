package frugal.yarn.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContainerLogTest {
  @Test
  void keepsTwoFilesOfWholeLinesAndOutlastsAFolderThatIsMissing(@TempDir Path folder)
      throws IOException {
    ContainerLog log = new ContainerLog(10);
    log.writeTo(folder.resolve("absent/ran").toString());
    log.add("lost");
    log.writeTo(folder.resolve("ran").toString());
    asList("one", "two", "six", "ten", "last").forEach(log::add);
    log.close();

    assertEquals(asList("six", "ten"), Files.readAllLines(folder.resolve("ran.1")));
    assertEquals(singletonList("last"), Files.readAllLines(folder.resolve("ran")));
  }

  @Test
  void aLineThatTheDiskHasNoRoomForLeavesNothing(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("ran"), singletonList("one"));
    try (SeekableByteChannel real = Files.newByteChannel(file, READ, WRITE)) {
      assertThrows(
          IOException.class,
          () -> ContainerLog.appendWhole(filling(real), "two\n".getBytes(UTF_8)));
      ContainerLog.appendWhole(real, "six\n".getBytes(UTF_8));
    }
    assertEquals(asList("one", "six"), Files.readAllLines(file));
  }

  @Test
  void aLineThatACrashCutShortDoesNotSpoilTheNext(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("ran"), "one\ntw".getBytes(UTF_8));
    ContainerLog log = new ContainerLog(ContainerLog.FILE_BYTES);
    log.writeTo(file.toString());
    asList("six", "ten").forEach(log::add);
    log.close();
    assertEquals(asList("one", "tw", "six", "ten"), Files.readAllLines(file));
  }

  /** The same file, on a disk that is full after two bytes of each write. */
  private static SeekableByteChannel filling(SeekableByteChannel real) {
    InvocationHandler disk =
        (proxy, method, arguments) -> {
          if (!method.getName().equals("write")) {
            return method.invoke(real, arguments);
          }
          real.write(ByteBuffer.wrap(((ByteBuffer) arguments[0]).array(), 0, 2));
          throw new IOException("No space left on device");
        };
    Class<?>[] types = {SeekableByteChannel.class};
    return (SeekableByteChannel)
        Proxy.newProxyInstance(ContainerLogTest.class.getClassLoader(), types, disk);
  }
}
