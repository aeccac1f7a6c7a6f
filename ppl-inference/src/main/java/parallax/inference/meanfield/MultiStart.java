package parallax.inference.meanfield;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.inference.InitStrategy;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.move.AscentState;
import parallax.inference.meanfield.internal.move.FactorProduct;
import parallax.inference.meanfield.internal.move.InitialValues;
import parallax.inference.meanfield.internal.move.Initializer;
import parallax.inference.meanfield.internal.move.SplitFactorCheck;
import parallax.inference.meanfield.internal.structured.ConditionalGaussianFamily;
import parallax.numerics.RandomStreams;
import parallax.rewrite.Explanation;

/** Runs coordinate ascent from each start, and keeps the run with the highest {@code AscentState.score}. */
record MultiStart(
        Elbo elbo,
        List<FactorProduct> products,
        InitialValues initialValues,
        Settings settings,
        StoppingRule stoppingRule) {
    /**
     * A factor whose initial eigenvalue is lower is left to a birth move. In a tall table with few columns, spare factors can
     * replace the noise, and leaving that ridge takes sweeps in proportion to the rows. Only common factors give eigenvalues above 1.
     */
    private static final double MIN_START_EIGENVALUE = 1.2;

    private static final int PILOT_START_COUNT = 8;
    private static final int PILOT_SWEEPS = 5;

    /** The best run, and how it was initialised. */
    record Result(CoordinateAscent ascent, List<Explanation.Decision> decisions) {}

    private record Run(CoordinateAscent ascent, String description, boolean isFromSvd) {}

    Result run(ConvergenceProgress progress) {
        List<Explanation.Decision> decisions = new ArrayList<>();
        Run best = ascend(0, Integer.MAX_VALUE, progress);
        if (needsPilotStarts()) {
            decisions.add(new Explanation.Decision(
                    "restarts",
                    "chose each start from " + PILOT_START_COUNT + " by its ELBO after " + PILOT_SWEEPS
                            + " sweeps, because k-means++ does not see the factors within a component"));
        }
        int restarts = settings.get(MeanField.RESTARTS);
        int startCount = restarts + 1;
        if (best.isFromSvd && maySplitFactors(best.ascent.state()) && Heuristic.SINGLE_FACTOR_START.isEnabled()) {
            best = selectHigher(best, ascend(0, 1, progress));
            startCount++;
            decisions.add(new Explanation.Decision(
                    "restarts",
                    "added a start from one factor, because rows that lack a whole table may have split a factor"));
        }
        for (int start = 1; start <= restarts; start++) {
            best = selectHigher(best, ascend(start, Integer.MAX_VALUE, progress));
        }
        decisions.add(
                0,
                new Explanation.Decision(
                        "initialisation",
                        best.description + (startCount > 1 ? "; the highest ELBO of " + startCount + " starts" : "")));
        decisions.addAll(explainUnprunedProducts());
        return new Result(best.ascent, decisions);
    }

    private boolean maySplitFactors(AscentState state) {
        return listPrunable().stream()
                .anyMatch(product -> product.bilinear() != null
                        && product.supportsBirth(elbo)
                        && product.getFactor(state.elbo()).size() > 1
                        && SplitFactorCheck.isSplitSuspected(product.bilinear(), state));
    }

    private List<FactorProduct> listPrunable() {
        return products.stream()
                .filter(product -> settings.get(MeanField.PRUNE)
                        && findNonPruningReason(product).isEmpty())
                .toList();
    }

    private Optional<String> findNonPruningReason(FactorProduct product) {
        return products.stream()
                                .filter(other -> other.whole().equals(product.whole()))
                                .count()
                        > 1
                ? Optional.of("several products share them")
                : product.findNonPruningReason(elbo);
    }

    private List<Explanation.Decision> explainUnprunedProducts() {
        return products.stream()
                .filter(product -> settings.get(MeanField.PRUNE))
                .flatMap(product -> findNonPruningReason(product).stream()
                        .map(reason -> new Explanation.Decision(
                                "prune",
                                "kept all factors along \"" + product.whole().name() + "\", because " + reason)))
                .distinct()
                .toList();
    }

    private static Run selectHigher(Run first, Run second) {
        return second.ascent.score() > first.ascent.score() ? second : first;
    }

    private Run ascend(int index, int maxFactorCount, ConvergenceProgress progress) {
        progress.beginStart(index);
        Run run = initialize(index, maxFactorCount);
        run.ascent.run(settings.get(MeanField.MAX_SWEEPS), progress);
        return run;
    }

    /** Whether a mixture has a product within its components. */
    private boolean needsPilotStarts() {
        return Heuristic.MIXTURE_PILOT_STARTS.isEnabled()
                && initialValues.getStrategy().equals(InitStrategy.pilot())
                && products.stream()
                        .flatMap(product -> product.listMembers().stream())
                        .anyMatch(id -> elbo.node(id).family() instanceof ConditionalGaussianFamily);
    }

    private Initializer.Start selectStart(UniformRandomProvider random) {
        if (!needsPilotStarts()) {
            return Initializer.createStart(elbo, products, initialValues, random);
        }
        Initializer.Start best = null;
        double highest = Double.NEGATIVE_INFINITY;
        for (int pilot = 0; pilot < PILOT_START_COUNT; pilot++) {
            Initializer.Start start = Initializer.createStart(elbo, products, initialValues, random);
            CoordinateAscent ascent =
                    new CoordinateAscent(start, products, List.of(), (product, factor) -> true, stoppingRule, random);
            ascent.run(PILOT_SWEEPS, (gain, threshold, shareOfCap) -> {});
            if (ascent.score() > highest) {
                highest = ascent.score();
                best = start;
            }
        }
        return Objects.requireNonNull(best);
    }

    private Run initialize(int index, int maxFactorCount) {
        UniformRandomProvider random = RandomStreams.of(settings.get(Setting.SEED), index);
        Initializer.Start start = selectStart(random);
        BiPredicate<FactorProduct, Integer> initialFactors = (product, factor) -> {
            double[] eigenvalues =
                    product.supportsBirth(elbo) ? start.eigenvalues().get(product.bilinear()) : null;
            return eigenvalues == null
                    || (factor < maxFactorCount
                            && !(eigenvalues[factor] < MIN_START_EIGENVALUE
                                    && Heuristic.START_EIGENVALUE_THRESHOLD.isEnabled()));
        };
        return new Run(
                new CoordinateAscent(start, products, listPrunable(), initialFactors, stoppingRule, random),
                start.description() + (maxFactorCount == 1 ? ", from one factor" : ""),
                !start.eigenvalues().isEmpty());
    }
}
