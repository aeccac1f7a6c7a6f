package parallax.cca.io.internal.output;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** The hidden list of the files that runs have written into a directory. Holding it open locks out other runs. */
public final class Manifest implements AutoCloseable {
    public static final String NAME = ".parallax-files";

    private final FileChannel channel;
    private final List<String> entries;

    private Manifest(FileChannel channel) throws IOException {
        this.channel = channel;
        channel.lock();
        entries = new String(Channels.newInputStream(channel).readAllBytes(), StandardCharsets.UTF_8)
                .lines()
                .toList();
    }

    static Manifest open(Path directory) throws IOException {
        FileChannel channel = FileChannel.open(
                directory.resolve(NAME),
                StandardOpenOption.CREATE,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                LinkOption.NOFOLLOW_LINKS);
        try {
            return new Manifest(channel);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    /** Returns the line that stands for a file's name and content. */
    static String entry(String name, Path file) throws IOException {
        try (CheckedInputStream in = new CheckedInputStream(Files.newInputStream(file), new CRC32C())) {
            long size = in.transferTo(OutputStream.nullOutputStream());
            return size + ":" + Long.toHexString(in.getChecksum().getValue()) + " " + name;
        }
    }

    /** Returns the names that were listed when the manifest was opened. */
    Set<String> names() {
        return parseNames(entries);
    }

    /** Returns the names listed in a directory, without locking or creating its manifest. */
    public static Set<String> readNames(Path directory) throws IOException {
        Path file = directory.resolve(NAME);
        return Files.isRegularFile(file)
                ? parseNames(new String(Files.readAllBytes(file), StandardCharsets.UTF_8)
                        .lines()
                        .toList())
                : Set.of();
    }

    private static Set<String> parseNames(List<String> entries) {
        Set<String> names = new LinkedHashSet<>();
        entries.forEach(entry -> names.add(entry.substring(entry.indexOf(' ') + 1)));
        return names;
    }

    /** Returns whether {@code file} is still exactly what a run wrote under this name. */
    boolean isUnchanged(String name, Path file) throws IOException {
        return entries.contains(entry(name, file));
    }

    /** Lists more files, so that if the run dies half way every file is still known. */
    void add(List<String> more) throws IOException {
        replace(Stream.concat(entries.stream(), more.stream()).toList());
    }

    void restore() throws IOException {
        replace(entries);
    }

    void replace(List<String> lines) throws IOException {
        ByteBuffer bytes = StandardCharsets.UTF_8.encode(
                lines.stream().map(line -> line + "\n").collect(Collectors.joining()));
        channel.position(0);
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
        channel.truncate(channel.position());
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
