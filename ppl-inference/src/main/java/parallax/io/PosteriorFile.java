package parallax.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.internal.serialization.GraphReader;
import parallax.internal.serialization.GraphWriter;
import parallax.internal.serialization.MissingUserCodeException;
import parallax.internal.serialization.TraceCodec;
import parallax.internal.serialization.UserCode;
import parallax.model.Model;
import parallax.numerics.internal.archive.ArchiveFormat;
import parallax.numerics.internal.archive.ModelState;
import parallax.posterior.Posterior;

/**
 * Saves and loads the {@link Posterior} of any engine, with its model and <em>its data</em>. Loading runs no code from the file, and
 * every later release opens every earlier format.
 *
 * <pre>{@code
 * PosteriorFile.save(posterior, Path.of("posterior.parallax"));
 * Posterior loaded = PosteriorFile.load(Path.of("posterior.parallax"));
 * }</pre>
 */
public final class PosteriorFile {
    /** The format that this release writes, and the newest that it reads. */
    public static final int FORMAT = 1;
    /** The file's name in a result directory. */
    public static final String NAME = "posterior.parallax";

    private static final ArchiveFormat ARCHIVE =
            new ArchiveFormat("posterior", FORMAT, "Give the " + NAME + " of a run, or the directory that holds it.");

    private PosteriorFile() {}

    /**
     * Saves a posterior. An earlier file of that name stays whole unless this succeeds.
     *
     * @throws BadInputException if the file would exceed 2 GB
     */
    public static void save(Posterior posterior, Path file) throws IOException {
        GraphWriter graph = new GraphWriter();
        ModelState state = ModelState.builder()
                .part("posterior", posterior.toState(graph))
                .part("run", RunCodec.write(posterior.run(), graph))
                .part("graph", graph.build())
                .build();
        ARCHIVE.save(state, file);
    }

    /**
     * Loads a posterior from its file, or from the result directory that holds it.
     *
     * @throws BadInputException if the file is absent, cut off, damaged or of a newer format, or if its model has a
     *     {@code ScalarFunction}, an {@code Operation} or a sampler of your own
     */
    public static Posterior load(Path path) {
        return loadWithCode(path, null);
    }

    /**
     * Does the same for a model with code of your own, which is taken from {@code source}. Nothing else of {@code source} is used,
     * so it may have other data.
     *
     * @throws BadInputException also if {@code source} lacks some of that code, or if the code gives other values than it did
     */
    public static Posterior load(Path path, Model source) {
        GraphWriter graph = new GraphWriter();
        TraceCodec.write(source.trace(), graph);
        return loadWithCode(path, graph.getUserCode());
    }

    /** Returns whether the model of {@code posterior} has code of your own, so that only {@link #load(Path, Model)} can load it. */
    public static boolean needsSource(Posterior posterior) {
        return !TraceCodec.encode(posterior.trace()).userCode().isEmpty();
    }

    private static Posterior loadWithCode(Path path, @Nullable List<UserCode> userCode) {
        return ARCHIVE.load(Files.isDirectory(path) ? path.resolve(NAME) : path, state -> {
            try {
                GraphReader graph = new GraphReader(state.part("graph"), userCode);
                return Posterior.restore(state.part("posterior"), graph, RunCodec.read(state.part("run"), graph));
            } catch (MissingUserCodeException e) {
                throw new BadInputException(e.getMessage() + " Call `PosteriorFile.load(path, model)`.", e);
            }
        });
    }
}
