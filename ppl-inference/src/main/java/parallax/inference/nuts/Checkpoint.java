package parallax.inference.nuts;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.Progress;
import parallax.density.LogDensity;
import parallax.inference.nuts.internal.trajectory.Metric;
import parallax.inference.nuts.internal.trajectory.PowerTransform;
import parallax.inference.nuts.internal.trajectory.Sampler;
import parallax.inference.nuts.internal.trajectory.TransformedDensity;
import parallax.numerics.internal.io.AtomicFile;
import parallax.posterior.ChainRun;
import parallax.posterior.Posterior;
import parallax.rewrite.internal.reparameterize.Parameterization;

/**
 * The final state of a run's chains, with their tuning. {@link Nuts#continuing} resumes from it, and gives exactly the
 * draws that one longer run would have.
 */
public final class Checkpoint {

    /** One chain after {@code iterations} iterations. The log density tells whether a model is the one that was fitted. */
    @SuppressWarnings("ArrayRecordComponent") // Never leaves the package, and is never compared.
    record Chain(
            int iterations,
            double[] position,
            double logDensity,
            double stepSize,
            int minDepth,
            double staticTime,
            List<PowerTransform> transforms,
            Metric metric) {
        static Chain of(Sampler sampler, int iterations, double stepSize) {
            return new Chain(
                    iterations,
                    sampler.getCurrentPoint().position.clone(),
                    sampler.getCurrentPoint().logDensity,
                    stepSize,
                    sampler.minDepth(),
                    sampler.getStaticTime(),
                    sampler.getDensity().getTransforms(),
                    sampler.getMetric());
        }

        boolean matches(LogDensity density) {
            return position.length == density.dimension()
                    && Math.abs(new TransformedDensity(density, transforms)
                                            .evaluate(position, new double[position.length])
                                    - logDensity)
                            <= 1e-8 * (1 + Math.abs(logDensity));
        }
    }

    /** A run that may hold a checkpoint: one of NUTS, or any loaded run of chains. */
    public interface Source extends ChainRun {
        /** The final state of the chains, if NUTS ran them. */
        Optional<Checkpoint> checkpoint();
    }

    final long seed;
    final List<Chain> chains;

    /** The coordinates of the positions, or null for a file of format 1, which does not store them. */
    final @Nullable Parameterization parameterization;

    Checkpoint(long seed, List<Chain> chains, @Nullable Parameterization parameterization) {
        this.parameterization = parameterization;
        this.seed = seed;
        this.chains = List.copyOf(chains);
    }

    /**
     * Where a run of NUTS stopped. An estimator may choose Gibbs in its place, so for a run of Gibbs this warms up NUTS on the same model, with
     * that run's chains and seed.
     */
    public static Checkpoint of(Posterior posterior) {
        if (posterior.run() instanceof Source run && run.checkpoint().isPresent()) {
            return run.checkpoint().get();
        } else if (posterior.run() instanceof ChainRun run && !run.isHamiltonian()) {
            return of(Nuts.defaults()
                    .chains(posterior.chains())
                    .warmup(run.warmup())
                    .draws(1)
                    .seed(run.seed())
                    .fit(posterior.trace(), Progress.NONE));
        }
        throw new BadInputException("Only a run of NUTS can be continued, and this one is of "
                + posterior.run().engine() + ".");
    }

    /** Writes a file that {@link #load} reads. An earlier file stays whole until the new one is complete. */
    public void save(Path file) throws IOException {
        AtomicFile.write(file, partial -> {
            try (OutputStream out = Files.newOutputStream(partial)) {
                CheckpointFile.write(this, out);
            }
        });
    }

    /** Reads a file that {@link #save} wrote. A truncated or corrupted file is refused. */
    public static Checkpoint load(Path file) throws IOException {
        return CheckpointFile.read(Files.readAllBytes(file), file.toString());
    }

    /** Returns the bytes that {@link #save} writes. */
    public byte[] toBytes() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            CheckpointFile.write(this, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Reads the result of {@link #toBytes}. */
    public static Checkpoint fromBytes(byte[] bytes) {
        return CheckpointFile.read(bytes, "The checkpoint");
    }
}
