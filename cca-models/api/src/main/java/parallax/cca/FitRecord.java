package parallax.cca;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.cca.internal.outcome.OutcomePredictor;
import parallax.numerics.internal.archive.ModelState;

/**
 * What every fitted model remembers of how it was made.
 *
 * @param method the method's name
 * @param options the options, the seed among them
 * @param samples the number of samples that were used
 * @param scalings the scaling of each view
 * @param converged whether the fit met its stopping rule
 * @param warnings what the user should know
 * @param outcome the predictor of the outcome, whose coded view has the last scaling; null without one
 */
public record FitRecord(
        String method,
        Options options,
        long samples,
        List<Scaling> scalings,
        boolean converged,
        List<String> warnings,
        @Nullable OutcomePredictor outcome) {
    /** Copies the lists. */
    public FitRecord {
        scalings = List.copyOf(scalings);
        warnings = List.copyOf(warnings);
    }

    /** Returns this record with other scalings. */
    public FitRecord withScalings(List<Scaling> others) {
        return new FitRecord(method, options, samples, others, converged, warnings, outcome);
    }

    /** Returns this record with the value that the fit chose for an automatic option. */
    public <T> FitRecord withOption(Option<T> option, T value) {
        return new FitRecord(method, options.with(option, value), samples, scalings, converged, warnings, outcome);
    }

    /** Returns the record in a {@link FittedModel#state}; {@code defaults} are the options of its method. */
    public static FitRecord restore(ModelState state, Options defaults) {
        Options options = defaults;
        ModelState saved = state.part("options");
        for (String name : saved.values().keySet()) {
            options = options.with(name, saved.text(name));
        }
        return new FitRecord(
                state.text("method"),
                options,
                (long) state.number("samples"),
                state.parts("views").stream().map(Scaling::restore).toList(),
                state.flag("converged"),
                state.texts("warnings"),
                state.has("outcome")
                        ? OutcomePredictor.restore(
                                state.part("outcome"), state.parts("views").size() - 1)
                        : null);
    }

    /** Returns a saved matrix for each view, with a row for each of its features. */
    public List<DMatrixRMaj> byView(ModelState state, String name, int columns) {
        List<ModelState> parts = state.parts(name, scalings.size());
        return IntStream.range(0, parts.size())
                .mapToObj(i -> parts.get(i)
                        .matrix("values", scalings.get(i).featureNames().size(), columns))
                .toList();
    }

    ModelState.Builder state() {
        ModelState.Builder state = ModelState.builder()
                .text("method", method)
                .part("options", ModelState.of(new LinkedHashMap<>(options.toText())))
                .number("samples", (double) samples)
                .flag("converged", converged)
                .texts("warnings", warnings)
                .parts("views", scalings.stream().map(Scaling::state).toList());
        return outcome == null ? state : state.part("outcome", outcome.toState());
    }
}
