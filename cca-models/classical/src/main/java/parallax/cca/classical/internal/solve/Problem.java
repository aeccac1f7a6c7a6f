package parallax.cca.classical.internal.solve;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.cca.FitContext;
import parallax.cca.Options;
import parallax.cca.Scaling;
import parallax.cca.Views;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.PivotedCholesky;

/**
 * The views that a solver works on, S<sub>ij</sub> = X<sub>i</sub>'X<sub>j</sub>/(count - 1). Solvers are written once,
 * on rows; the cheapest rows are chosen here. Tall data are {@link #compressed} to a root of their covariance, and wide
 * views are {@link #reduced} to coordinates in their row space.
 */
public final class Problem {
    /** Above this many features, a covariance costs more than the passes over the rows that it would save. */
    private static final int MAX_COMPRESSED = 4000;
    /** Above this size, the cubic cost of a closed form is more than that of an iterative solver. */
    private static final int MAX_CLOSED_FORM = 2000;

    private static final double ROUNDING = 1e-13;

    private final List<String> names;
    private final List<Design> designs;
    private final double count;
    private final boolean centred;
    /** The degrees of freedom that the removal of confounds took. */
    private final int confounded;

    /** What the last view, if it is an outcome, counts for in a view's target against the other views together; otherwise 0. */
    private final double outcomeWeight;

    private @Nullable Covariance covariance;
    private @Nullable Reduction reduction;

    private Problem(
            List<String> names,
            List<Design> designs,
            double count,
            boolean centred,
            int confounded,
            double outcomeWeight) {
        this.outcomeWeight = outcomeWeight;
        this.confounded = confounded;
        this.names = names;
        this.designs = designs;
        this.count = count;
        this.centred = centred;
    }

    /** Returns the training views on the fitted scale, after checking that each has rank for the components. */
    public static Problem of(FitContext context) {
        // The shared work does not depend on the weight of an outcome.
        Problem problem = context.hasOutcome() && context.options().isSet(SharedOptions.OUTCOME_WEIGHT)
                ? ofVariances(context)
                : context.shared(Problem.class, () -> ofVariances(context));
        // The methods that weigh an outcome find one component at a time and never deflate it, so its rank does not
        // bound them.
        boolean skipsOutcome = context.hasOutcome() && context.options().declares(SharedOptions.OUTCOME_WEIGHT);
        Ranks.requireAtLeast(problem, problem.size() - (skipsOutcome ? 1 : 0), context.latentDimensions());
        return problem;
    }

    /** Returns complete views as they are, about their means if {@code center} is set. */
    static Problem of(Views views, boolean center) {
        List<Design> designs = new ArrayList<>();
        views.forEach(
                view -> designs.add(Design.of(Scaling.of(view, center, false).lazily(view))));
        return new Problem(views.names(), designs, views.samples(), center, 0, 0);
    }

    /** Returns the training views without the check of their ranks, for pseudo-rows that have only the data's means and variances. */
    public static Problem ofVariances(FitContext context) {
        return new Problem(
                context.views().names(),
                IntStream.range(0, context.views().size())
                        .mapToObj(i -> Design.of(context, i))
                        .toList(),
                context.count(),
                context.get(Options.CENTER),
                context.confoundRank(),
                context.hasOutcome() ? SharedOptions.getOutcomeWeight(context.options()) : 0);
    }

    /** Returns a block of a stream's rows on the fitted scale. Batches of it stay about the mean of all rows. */
    public static Problem ofBlock(FitContext context, Views block) {
        List<Design> designs = IntStream.range(0, block.size())
                .mapToObj(i -> Design.of(context.scaling(i).lazily(block.get(i))))
                .toList();
        return new Problem(block.names(), designs, block.samples(), false, 0, 0);
    }

    /** Returns the number of views. */
    public int size() {
        return designs.size();
    }

    /** Returns a view's name. */
    public String name(int view) {
        return names.get(view);
    }

    /** Returns whether a view is a coded outcome, from which a sparse method selects nothing. */
    public boolean isOutcome(int view) {
        return outcomeWeight > 0 && view == size() - 1;
    }

    /** Returns the sum of the other views' {@code scores}. An outcome's takes its weight's share of their summed length, whatever its own. */
    public double[] computeTarget(double[][] scores, int view) {
        int last = size() - 1;
        if (!isOutcome(last) || view == last) {
            return Multiset.sumOfOthers(scores, view);
        }
        double[] target = Multiset.sumOfOthers(Arrays.copyOf(scores, last), view);
        double length = IntStream.range(0, last)
                .mapToDouble(i -> Vectors.norm(scores[i]))
                .sum();
        double share = last == 1 ? 1 : outcomeWeight / (1 + outcomeWeight);
        Vectors.scale((1 - share) * last / Math.max(1, last - 1), target);
        Vectors.addScaled(share * length, Vectors.normalize(scores[last].clone()), target);
        return target;
    }

    /** Returns a view's matrix. */
    public Design design(int view) {
        return designs.get(view);
    }

    /** Returns the number of rows that solvers see, which after compression is not the number of samples. */
    public int rows() {
        return design(0).rows();
    }

    /** Returns the number of samples, or their total weight. */
    public double count() {
        return count;
    }

    /** Returns the divisor of covariances. */
    public double degrees() {
        return count - 1;
    }

    /** Returns whether moments are about the mean. */
    public boolean isCentred() {
        return centred;
    }

    /** Returns the degrees of freedom that the means and the confounds took. */
    int degreesLost() {
        return confounded + (centred ? 1 : 0);
    }

    /** Returns each view's number of columns. */
    public int[] widths() {
        int[] widths = new int[size()];
        Arrays.setAll(widths, i -> design(i).columns());
        return widths;
    }

    /** Returns whether a closed form is cheaper than iterating over the rows. */
    public boolean suitsClosedForm() {
        int size = 0;
        for (Design design : designs) {
            size += Math.min(design.rows(), design.columns());
        }
        return size <= MAX_CLOSED_FORM;
    }

    /** Returns the joint covariance, which is only for views that are narrow or reduced. */
    public Covariance covariance() {
        if (covariance == null) {
            covariance = covarianceOf(Products.gram(LazyMatrix.sideBySide(designs)), count);
        }
        return covariance;
    }

    /** Returns the covariance, in which the entries between a view's own features may be left at zero to halve the work. */
    Covariance crossCovariance() {
        if (covariance != null || size() > 2) {
            return covariance();
        }
        DMatrixRMaj scatter = CommonOps_DDRM.diag(designs.stream()
                .map(Design::squaredNorms)
                .flatMapToDouble(Arrays::stream)
                .toArray());
        CommonOps_DDRM.insert(
                Products.transposeTimes(design(0), design(1)),
                scatter,
                0,
                design(0).columns());
        Matrices.mirrorUpper(scatter);
        return covarianceOf(scatter, count);
    }

    /** Returns a problem with the same covariance and no more rows than features, if that repays; otherwise this. */
    public Problem compressed() {
        int features = Arrays.stream(widths()).sum();
        if (rows() < 1.5 * features || features > MAX_COMPRESSED) {
            return this;
        }
        DMatrixRMaj root = PivotedCholesky.of(covariance().joint(), ROUNDING).root();
        Vectors.scale(Math.sqrt(degrees()), root.data);
        Problem compressed = map(i -> Design.of(CommonOps_DDRM.transpose(
                Matrices.rows(root, covariance().start(i), design(i).columns()), null)));
        compressed.covariance = covariance;
        return compressed;
    }

    /** Returns this problem for a solver that multiplies it by dense weights many times. */
    public Problem revisited() {
        return map(i -> design(i).revisited());
    }

    /** Returns the problem in coordinates that leave a ridge penalty as it is, with no view wider than it is tall. */
    public Reduction reduced() {
        if (reduction == null) {
            reduction = Reduction.of(this, new boolean[size()]);
        }
        return reduction;
    }

    /** Returns what {@link #reduced()} does, but free of the features' units in the views whose ridge is zero. */
    public Reduction reduced(double[] ridges) {
        boolean[] unitFree = new boolean[size()];
        boolean any = false;
        for (int i = 0; i < unitFree.length; i++) {
            unitFree[i] = ridges[i] == 0;
            any |= unitFree[i];
        }
        return any ? Reduction.of(this, unitFree) : reduced();
    }

    /** Returns the problem with each view's score projected out of that view, unless it is an outcome. */
    public Problem deflated(double[][] scores) {
        Problem deflated = map(i -> isOutcome(i) ? design(i) : design(i).deflated(scores[i]));
        if (reduction != null && reduction.narrowsAnyView()) {
            deflated.reduction = reduction.deflated(scores);
        }
        return deflated;
    }

    /** Returns the listed samples, centred on themselves. */
    public Problem select(int[] rows) {
        return map(
                i -> design(i).withRows(all -> centred ? all.select(rows).recentred() : all.select(rows)), rows.length);
    }

    /** Returns the same samples with another matrix for each view. */
    public Problem map(IntFunction<Design> design) {
        return map(design, count);
    }

    /** Returns each view's scores, X<sub>i</sub>W<sub>i</sub>. */
    public List<DMatrixRMaj> scores(List<DMatrixRMaj> weights) {
        List<DMatrixRMaj> scores = new ArrayList<>();
        for (int i = 0; i < size(); i++) {
            scores.add(design(i).times(weights.get(i)));
        }
        return scores;
    }

    /** Returns each view's score, X<sub>i</sub>w<sub>i</sub>. */
    public double[][] scores(double[][] weights) {
        double[][] scores = new double[size()][];
        Arrays.setAll(scores, i -> design(i).times(weights[i]));
        return scores;
    }

    /** Cuts a matrix with a row for every feature of every view into one for each view. */
    List<DMatrixRMaj> split(DMatrixRMaj stacked) {
        List<DMatrixRMaj> parts = new ArrayList<>();
        int start = 0;
        for (Design design : designs) {
            parts.add(Matrices.rows(stacked, start, design.columns()));
            start += design.columns();
        }
        return parts;
    }

    /** Returns all samples about their weighted mean. */
    Problem centredOn(double[] weights) {
        return centred
                ? map(i -> design(i)
                        .withRows(all ->
                                all.about(all.weighted(weights).recentred().centre())))
                : this;
    }

    /** Returns the views side by side, with the rows that have weight multiplied by its root. */
    LazyMatrix weightedRows(double[] weights) {
        return LazyMatrix.sideBySide(map(i -> design(i).withRows(all -> all.weighted(weights))).designs);
    }

    /** Takes over a scatter matrix of these views. */
    Covariance covarianceOf(DMatrixRMaj scatter, double weight) {
        Vectors.scale(1 / (weight - 1), scatter.data);
        return new Covariance(names, widths(), scatter);
    }

    private Problem map(IntFunction<Design> design, double newCount) {
        List<Design> mapped = new ArrayList<>();
        for (int i = 0; i < size(); i++) {
            mapped.add(design.apply(i));
        }
        return new Problem(names, mapped, newCount, centred, confounded, outcomeWeight);
    }
}
