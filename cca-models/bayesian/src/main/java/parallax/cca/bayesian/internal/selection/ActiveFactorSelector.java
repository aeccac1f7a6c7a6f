package parallax.cca.bayesian.internal.selection;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.internal.rows.linear.Estimates;
import parallax.internal.rows.linear.FactorModel;
import parallax.internal.rows.linear.MissingnessPatterns;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;

/**
 * Which factors are active in which views, for every model and engine. Three conditions are tested in turn, the two statistical
 * ones each at {@link #FALSE_POSITIVE_RATE} over the whole fit.
 *
 * <ol>
 *   <li>A factor loads on a view if it explains the minimum share there, in some sample group, and its loadings stand out from the noise.
 *   <li>It exists if the evidence of those views exceeds what its scores cost, which were free to fit the noise.
 *   <li>It is active in each view whose held-out scores correlate with another's beyond chance, and so is shared. If none do, it
 *       is private to the view where its share is largest.
 * </ol>
 *
 * <p>An outcome is no view to be active in. A factor that carries it from a view is active there however small its share.
 */
public final class ActiveFactorSelector {
    static final double FALSE_POSITIVE_RATE = 0.01;

    /** A factor could have been mixed from those of its view that have at least this fraction of its share. */
    private static final double COMPARABLE_SHARE = 0.5;

    private final Estimates estimates;
    private final List<ViewCounts> views;
    private final double minShare;

    /** The factors that have any loadings, by whose indices the evidence and the scores go. */
    private final int[] candidates;

    private final FactorModel model;
    private final MissingnessPatterns data;
    private final HeldOutScores scores;
    private final List<List<LoadingEvidence>> evidence = new ArrayList<>();
    private final double minLogBayesFactor;
    private final boolean[][] active;

    /** @param trainingData gives the training rows as a model sees them */
    public ActiveFactorSelector(
            Estimates estimates,
            List<ViewCounts> views,
            Function<FactorModel, MissingnessPatterns> trainingData,
            double minShare) {
        this.estimates = estimates;
        this.views = views;
        this.minShare = minShare;
        candidates = estimates.mean().findNonZeroFactors();
        model = estimates.mean().keeping(candidates, Vectors.filled(candidates.length, 1));
        data = trainingData.apply(model);
        scores = new HeldOutScores(model, data);
        List<FactorModel> groups = model.listGroups();
        minLogBayesFactor = Math.log(views.size() * groups.size() / FALSE_POSITIVE_RATE);
        for (int view = 0; view < views.size(); view++) {
            evidence.add(LoadingEvidence.of(listGroups(groups, view)));
        }
        active = new boolean[views.size()][estimates.mean().factors()];
        double[] totalShares = IntStream.range(0, candidates.length)
                .mapToDouble(candidate -> evidence.stream()
                        .mapToDouble(view -> view.get(candidate).share())
                        .sum())
                .toArray();
        for (int candidate : Matrices.descendingOrder(totalShares)) {
            findActiveViews(candidate).forEach(view -> active[view][candidates[candidate]] = true);
        }
    }

    public boolean isActive(int view, int factor) {
        return active[view][factor];
    }

    public boolean isActive(int factor) {
        return IntStream.range(0, active.length)
                .anyMatch(view -> active[view][factor] && !views.get(view).isOutcome());
    }

    /** Whether every factor is active or taken by the outcome, and the residuals hold another that would be. */
    public boolean needsMoreFactors() {
        return IntStream.range(0, estimates.mean().factors())
                        .allMatch(factor -> Arrays.stream(active).anyMatch(view -> view[factor]))
                && new ResidualFactorTest(model, views, data, scores.joint()).exceeds(minShare);
    }

    /** The factors, the active ones first, and then those that explain the most over all views. */
    public int[] order(boolean onlyActive) {
        int[] byVariance = Matrices.descendingOrder(CommonOps_DDRM.sumCols(estimates.varianceExplained(), null).data);
        return IntStream.concat(
                        Arrays.stream(byVariance).filter(this::isActive),
                        Arrays.stream(byVariance).filter(factor -> !onlyActive && !isActive(factor)))
                .toArray();
    }

    /** The sign that makes a factor's largest loading positive, in the first view where it is active. */
    public double sign(int factor) {
        int first = IntStream.range(0, active.length)
                .filter(view -> active[view][factor])
                .findFirst()
                .orElse(0);
        DoubleSummaryStatistics loadings = Arrays.stream(
                        Matrices.column(estimates.mean().views().get(first).loadings(), factor))
                .summaryStatistics();
        return loadings.getMax() >= -loadings.getMin() ? 1 : -1;
    }

    /** A view in each sample group, which has its share of each feature's degrees of freedom. */
    private List<LoadingEvidence.Group> listGroups(List<FactorModel> groups, int view) {
        double[] total = views.get(view).degreesOfFreedom();
        if (groups.size() == 1) {
            return List.of(new LoadingEvidence.Group(groups.get(0).views().get(view), total));
        }
        DMatrixRMaj shares =
                Objects.requireNonNull(model.variation()).views().get(view).computeDegreeOfFreedomShares();
        return IntStream.range(0, groups.size())
                .mapToObj(group -> new LoadingEvidence.Group(
                        groups.get(group).views().get(view), Vectors.product(total, Matrices.column(shares, group))))
                .toList();
    }

    private List<Integer> findActiveViews(int candidate) {
        List<Integer> loaded = IntStream.range(0, views.size())
                .filter(view -> loadsOn(view, candidate) || predictsOutcome(view, candidate))
                .boxed()
                .toList();
        if (loaded.isEmpty() || computeLogBayesFactor(candidate, loaded) < minLogBayesFactor) {
            return List.of();
        }
        List<Integer> agreeing = loaded.stream()
                .filter(view -> loaded.stream().anyMatch(other -> !other.equals(view) && agree(view, other, candidate)))
                .toList();
        return agreeing.isEmpty()
                ? List.of(Collections.max(
                        loaded,
                        Comparator.<Integer, Boolean>comparing(
                                        view -> !views.get(view).isOutcome())
                                .thenComparingDouble(view ->
                                        evidence.get(view).get(candidate).share())))
                : agreeing;
    }

    private boolean loadsOn(int view, int candidate) {
        LoadingEvidence own = evidence.get(view).get(candidate);
        return own.share() >= minShare && own.logBayesFactor() > minLogBayesFactor;
    }

    private boolean predictsOutcome(int view, int candidate) {
        int last = views.size() - 1;
        return view < last
                && views.get(last).isOutcome()
                && loadsOn(last, candidate)
                && evidence.get(view).get(candidate).logBayesFactor() > minLogBayesFactor
                && agree(view, last, candidate);
    }

    private double computeLogBayesFactor(int candidate, List<Integer> loaded) {
        double rowCount = loaded.stream()
                .map(views::get)
                .mapToDouble(ViewCounts::residualRowCount)
                .max()
                .orElseThrow();
        return loaded.stream()
                        .mapToDouble(view -> evidence.get(view).get(candidate).logBayesFactor())
                        .sum()
                - rowCount * scores.computeDivergence(candidate, loaded);
    }

    /** The fit chose the factor's direction, so chance is that of the largest correlation between all that it could have chosen. */
    private boolean agree(int first, int second, int candidate) {
        double degreesOfFreedom = views.get(first).rowCount()
                        * scores.computeOverlap(first, second)
                        * scores.computeEfficiency(first, second, candidate)
                - Math.max(
                        views.get(first).coefficientCount(), views.get(second).coefficientCount());
        double pairCount = views.size() * (views.size() - 1) / 2.0;
        return LargestRootTest.boundPValue(
                        scores.correlate(first, second, candidate),
                        countAlternatives(first, second, candidate),
                        countAlternatives(second, first, candidate),
                        degreesOfFreedom)
                < FALSE_POSITIVE_RATE / pairCount;
    }

    /** The dimension of the space of a view's comparable factors, less those already found to be shared with the other view. */
    private int countAlternatives(int view, int other, int candidate) {
        List<LoadingEvidence> own = evidence.get(view);
        long count = IntStream.range(0, candidates.length)
                .filter(index -> loadsOn(view, index)
                        && own.get(index).share()
                                >= COMPARABLE_SHARE * own.get(candidate).share())
                .filter(index -> !(active[view][candidates[index]] && active[other][candidates[index]]))
                .count();
        return (int) Math.max(1, Math.min(count, views.get(view).featureCount()));
    }
}
