package parallax.cca.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import parallax.cca.Estimator;
import parallax.cca.Options;
import parallax.numerics.internal.Vectors;

/**
 * The results of every candidate on every split, and the choices that follow from them.
 *
 * @param results by candidate, split and test set
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record GridResults(
        List<? extends Estimator<?>> candidates, NestedFolds plan, int folds, int repeats, FoldResult[][][] results) {
    /** Returns a candidate's results on the outer folds. */
    List<FoldResult> listOuterResults(int candidate) {
        return IntStream.range(0, folds * repeats)
                .mapToObj(fold -> results[candidate][fold][0])
                .toList();
    }

    Tuning.Trial createTrial(int candidate, Map<String, String> setting) {
        List<FoldResult> outer = listOuterResults(candidate);
        for (FoldResult result : outer) {
            if (!result.isScored()) {
                return new Tuning.Trial(
                        setting, List.of(), Double.NaN, Double.NaN, Optional.ofNullable(result.failure()));
            }
        }
        double[] scores = outer.stream().mapToDouble(FoldResult::score).toArray();
        return new Tuning.Trial(
                setting,
                Arrays.stream(scores).boxed().toList(),
                Vectors.sum(scores) / scores.length,
                Math.sqrt(FoldStatistics.computeVariance(scores) / folds),
                Optional.empty());
    }

    /** Returns the index of the candidate that the outer folds choose, if any was scored in them all. */
    Optional<Integer> chooseCandidate() {
        return choose(IntStream.range(0, candidates.size()).boxed().toList(), this::listOuterResults, folds);
    }

    /** Scores each outer fold at the candidate that its inner folds choose; if they can score none, at the first. */
    HeldOut estimateHeldOut() {
        List<FoldResult> chosen = new ArrayList<>();
        for (int index = 0; index < folds * repeats; index++) {
            int fold = index;
            List<NestedFolds.TestIndex> tests = plan.getInnerTests(fold);
            List<Integer> scored = IntStream.range(0, candidates.size())
                    .filter(candidate -> results[candidate][fold][0].isScored())
                    .boxed()
                    .toList();
            IntFunction<List<FoldResult>> inner = candidate -> tests.stream()
                    .map(test -> results[candidate][test.split()][test.test()])
                    .toList();
            (tests.isEmpty() ? Optional.<Integer>empty() : choose(scored, inner, tests.size()))
                    .or(() -> scored.stream().findFirst())
                    .ifPresent(candidate -> chosen.add(results[candidate][fold][0]));
        }
        return new FoldStatistics(folds, repeats).summarize(chosen);
    }

    /** A component of noise adds nothing on average, so the plain maximum would keep it half the time. */
    private Optional<Integer> choose(List<Integer> eligible, IntFunction<List<FoldResult>> resultsOf, int foldCount) {
        List<Integer> scored = eligible.stream()
                .filter(candidate -> resultsOf.apply(candidate).stream().allMatch(FoldResult::isScored))
                .toList();
        if (scored.isEmpty()) {
            return Optional.empty();
        }
        double[][] scores = new double[candidates.size()][];
        scored.forEach(candidate -> scores[candidate] = resultsOf.apply(candidate).stream()
                .mapToDouble(FoldResult::computeUtility)
                .toArray());
        Comparator<Integer> highestFirst = Comparator.comparingDouble(candidate -> -Vectors.sum(scores[candidate]));
        double[] top = scores[Collections.min(scored, highestFirst)];
        return scored.stream()
                .filter(candidate -> {
                    double[] differences = Vectors.difference(top, scores[candidate]);
                    return Vectors.sum(differences) / differences.length
                            <= Math.sqrt(FoldStatistics.computeVariance(differences) / foldCount);
                })
                .min(Comparator.<Integer>comparingInt(candidate -> candidates
                                .get(candidate)
                                .options()
                                .find(Options.LATENT_DIMENSIONS)
                                .orElse(Integer.MAX_VALUE))
                        .thenComparing(highestFirst));
    }
}
