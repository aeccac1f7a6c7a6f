package parallax.inference.nuts;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import parallax.BadInputException;
import parallax.inference.nuts.internal.trajectory.Metric;
import parallax.inference.nuts.internal.trajectory.PowerTransform;
import parallax.rewrite.internal.reparameterize.Parameterization;

/** The binary formats of a {@link Checkpoint}, which docs/nuts.md specifies. */
final class CheckpointFile {
    private static final String MAGIC = "Parallax NUTS checkpoint";
    private static final int LATEST_FORMAT = 3;
    private static final int ANY_LENGTH = -1;

    private CheckpointFile() {}

    /** Writes the latest format, unless the checkpoint was read from format 1 and so has no parameterisation. */
    static void write(Checkpoint checkpoint, OutputStream stream) throws IOException {
        Parameterization parameterization = checkpoint.parameterization;
        CRC32C checksum = new CRC32C();
        DataOutputStream out =
                new DataOutputStream(new BufferedOutputStream(new CheckedOutputStream(stream, checksum)));
        out.writeBytes(MAGIC);
        int version = parameterization == null ? 1 : LATEST_FORMAT;
        out.writeInt(version);
        out.writeLong(checkpoint.seed);
        out.writeInt(checkpoint.chains.size());
        for (Checkpoint.Chain chain : checkpoint.chains) {
            writeChain(out, chain, version);
        }
        if (parameterization != null) {
            writeParameterization(out, parameterization);
            out.flush();
            out.writeInt((int) checksum.getValue());
        }
        out.flush();
    }

    private static void writeChain(DataOutputStream out, Checkpoint.Chain chain, int version) throws IOException {
        out.writeInt(chain.iterations());
        writeArray(out, chain.position());
        out.writeDouble(chain.logDensity());
        out.writeDouble(chain.stepSize());
        out.writeInt(chain.minDepth());

        writeArray(out, chain.metric().scales);
        writeArray(out, chain.metric().variances);
        for (double[] direction : chain.metric().directions) {
            writeArray(out, direction);
        }
        if (version >= 3) {
            out.writeDouble(chain.staticTime());
            out.writeInt(chain.transforms().size());
            for (PowerTransform transform : chain.transforms()) {
                out.writeInt(transform.coordinate());
                out.writeDouble(transform.centre());
                out.writeDouble(transform.scale());
                out.writeDouble(transform.skew());
            }
        }
    }

    private static void writeParameterization(DataOutputStream out, Parameterization parameterization)
            throws IOException {
        out.writeBoolean(!parameterization.isFormatOne());
        out.writeInt(parameterization.startedSites().size());
        for (String site : new TreeSet<>(parameterization.startedSites())) {
            writeString(out, site);
        }
        out.writeInt(parameterization.arrays().size());
        for (Map.Entry<String, double[]> entry : parameterization.arrays().entrySet()) {
            writeString(out, entry.getKey());
            writeArray(out, entry.getValue());
        }
    }

    private static void writeString(DataOutputStream out, String text) throws IOException {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    private static void writeArray(DataOutputStream out, double[] values) throws IOException {
        out.writeInt(values.length);
        for (double value : values) {
            out.writeDouble(value);
        }
    }

    /** Reads a checkpoint. Messages start with {@code source}. */
    static Checkpoint read(byte[] bytes, String source) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            byte[] magic = new byte[MAGIC.length()];
            in.get(magic);
            if (!new String(magic, StandardCharsets.US_ASCII).equals(MAGIC)) {
                throw new BadInputException(source + " is not a NUTS checkpoint.");
            }
            int version = in.getInt();
            if (version < 1 || version > LATEST_FORMAT) {
                throw new BadInputException(source + " has checkpoint format " + version
                        + ", and this version of Parallax reads formats 1 to " + LATEST_FORMAT + ".");
            }
            if (version >= 2) {
                verifyChecksum(in, source);
            }
            long seed = in.getLong();
            List<Checkpoint.Chain> chains = new ArrayList<>();
            int chainCount = in.getInt();
            do {
                chains.add(readChain(in, version));
            } while (chains.size() < chainCount);
            Checkpoint checkpoint = new Checkpoint(seed, chains, version >= 2 ? readParameterization(in) : null);
            if (in.hasRemaining()) {
                throw new BadInputException(describeDamage(source, in.remaining() + " bytes follow its last field"));
            }
            return checkpoint;
        } catch (BufferUnderflowException e) {
            throw new BadInputException(describeDamage(source, "a field has an invalid length"), e);
        }
    }

    /** Checks the trailing CRC-32C, and excludes it from the buffer. */
    private static void verifyChecksum(ByteBuffer in, String source) {
        int end = in.limit() - Integer.BYTES;
        CRC32C checksum = new CRC32C();
        checksum.update(in.slice(0, end));
        if (in.getInt(end) != (int) checksum.getValue()) {
            throw new BadInputException(describeDamage(source, "its checksum does not match its contents"));
        }
        in.limit(end);
    }

    private static String describeDamage(String source, String cause) {
        return source + " is truncated or corrupted: " + cause + ".";
    }

    private static Checkpoint.Chain readChain(ByteBuffer in, int version) {
        int iterations = in.getInt();
        double[] position = readArray(in, ANY_LENGTH);
        double logDensity = in.getDouble();
        double stepSize = in.getDouble();
        int minDepth = in.getInt();

        double[] scales = readArray(in, position.length);
        double[] variances = readArray(in, ANY_LENGTH);
        double[][] directions = new double[variances.length][];
        Arrays.setAll(directions, k -> readArray(in, position.length));
        double staticTime = version >= 3 ? in.getDouble() : 0;
        List<PowerTransform> transforms = new ArrayList<>();
        for (int remaining = version >= 3 ? in.getInt() : 0; remaining > 0; remaining--) {
            transforms.add(new PowerTransform(in.getInt(), in.getDouble(), in.getDouble(), in.getDouble()));
        }
        return new Checkpoint.Chain(
                iterations,
                position,
                logDensity,
                stepSize,
                minDepth,
                staticTime,
                transforms,
                new Metric(scales, directions, variances));
    }

    private static Parameterization readParameterization(ByteBuffer in) {
        boolean isFormatOne = in.get() == 0;
        Set<String> startedSites = new HashSet<>();
        for (int remaining = in.getInt(); remaining > 0; remaining--) {
            startedSites.add(readString(in));
        }
        Map<String, double[]> arrays = new HashMap<>();
        for (int remaining = in.getInt(); remaining > 0; remaining--) {
            arrays.put(readString(in), readArray(in, ANY_LENGTH));
        }
        return new Parameterization(startedSites, isFormatOne, arrays);
    }

    private static String readString(ByteBuffer in) {
        byte[] bytes = new byte[readLength(in, Byte.BYTES, ANY_LENGTH)];
        in.get(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private static double[] readArray(ByteBuffer in, int expectedLength) {
        double[] values = new double[readLength(in, Double.BYTES, expectedLength)];
        Arrays.setAll(values, i -> in.getDouble());
        return values;
    }

    private static int readLength(ByteBuffer in, int elementBytes, int expectedLength) {
        int length = in.getInt();
        if (length < 0
                || length > in.remaining() / elementBytes
                || (expectedLength != ANY_LENGTH && length != expectedLength)) {
            throw new BufferUnderflowException();
        }
        return length;
    }
}
