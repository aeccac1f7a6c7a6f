package parallax.cca.kernel;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.Estimator;
import parallax.cca.FitContext;
import parallax.cca.FitRecord;
import parallax.cca.FittedModel;
import parallax.cca.Outputs;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.Signs;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.internal.data.Deferred;
import parallax.cca.internal.spi.FeatureMapModel;
import parallax.cca.linear.MultisetCca;
import parallax.cca.linear.internal.ScoreRegression;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * A fit of {@link KernelCca}. A score is a weighted sum of a row's kernel values with the landmarks. The landmarks are
 * training rows, so the fit and its saved file hold those rows.
 */
public final class KernelFit extends FittedModel implements FeatureMapModel {
    /** The regression of features on scores, with the covariance of all views' scores. */
    private record Predictor(ScoreRegression regression, DMatrixRMaj scoreCovariance) {}

    private final List<KernelExpansion> expansions;
    private final List<DMatrixRMaj> sensitivities;
    private final double[] ridges;
    private final double[] eigenvalues;
    private final Deferred<Predictor> predictor;

    /** Restores a saved fit. */
    public KernelFit(FitRecord record, ModelState saved) {
        super(record);
        int k = saved.count("components");
        int viewCount = record.scalings().size();
        List<ModelState> parts = saved.parts("expansions", viewCount);
        expansions = IntStream.range(0, viewCount)
                .mapToObj(i -> KernelExpansion.restore(
                        parts.get(i), record.scalings().get(i).featureNames().size(), k))
                .toList();
        sensitivities = record.byView(saved, "weights", k);
        ridges = saved.vector("ridges", viewCount);
        eigenvalues = saved.vector("eigenvalues", k);
        Predictor restored = new Predictor(
                ScoreRegression.restore(record, saved, k),
                saved.matrix("joint_score_covariance", k * viewCount, k * viewCount));
        predictor = new Deferred<>(() -> restored);
    }

    KernelFit(FitContext context, FeatureSpace space, double[] ridges, Solution solution) {
        super(context.finish(true));
        this.ridges = ridges;
        eigenvalues = solution.eigenvalues();
        List<CentredRows> rows = FeatureSpace.listRows(context);
        KernelExpansion[] found = new KernelExpansion[ridges.length];
        DMatrixRMaj[] derivatives = new DMatrixRMaj[ridges.length];
        Parallel.forEach(found.length, i -> {
            found[i] = KernelExpansion.of(
                    space.maps().get(i), space.getMeans(i), solution.weights().get(i));
            derivatives[i] = found[i].computeSensitivities(rows.get(i));
        });
        double[] signs = Signs.largestPositive(derivatives[0]);
        List<KernelExpansion> flipped =
                Arrays.stream(found).map(expansion -> expansion.flip(signs)).toList();
        expansions = flipped;
        sensitivities = Arrays.stream(derivatives)
                .map(matrix -> Matrices.scaledColumns(matrix, signs))
                .toList();
        predictor = new Deferred<>(() -> learnPredictor(flipped, rows));
    }

    @Override
    public int components() {
        return eigenvalues.length;
    }

    /**
     * Returns the root mean square of each score's derivative for each feature, over up to 256 training rows, with the sign of
     * its mean. With the linear kernel these are the weights of a linear fit; otherwise they do not give the scores.
     */
    @Override
    public Table weights(String view) {
        return scaling(view).projectionInDataUnits(sensitivities.get(indexOf(view)));
    }

    /** Returns a view's gamma, on the fitted scale, whether it was set or automatic. */
    public double gamma(String view) {
        return expansions.get(indexOf(view)).kernel().gamma();
    }

    /** Returns a view's ridge, whether it was set or automatic. */
    public double c(String view) {
        return ridges[indexOf(view)];
    }

    /** Returns the number of a view's training rows that the fit holds. */
    @Override
    public int countLandmarks(String view) {
        return expansions.get(indexOf(view)).landmarks().numRows;
    }

    @Override
    public DMatrixRMaj computeCoordinates(String view, DMatrixRMaj rows) {
        KernelExpansion expansion = expansions.get(indexOf(view));
        return FeatureMap.of(view, expansion.kernel(), expansion.landmarks()).apply(CentredRows.of(rows));
    }

    @Override
    public Estimator<?> createLinearEstimator() {
        return MultisetCca.defaults().c(ridges);
    }

    @Override
    protected DMatrixRMaj viewScores(View data) {

        return expansions.get(indexOf(data.name())).computeScores(prepareWholeRows(data));
    }

    @Override
    protected void forecast(Views data, String view, DMatrixRMaj means, DMatrixRMaj sds) {
        predictor
                .get()
                .regression
                .predict(predictor.get().scoreCovariance, transform(data), this::indexOf, view, means, sds);
    }

    @Override
    protected void save(ModelState.Builder parameters) {
        parameters
                .text("kind", "kernel")
                .number("components", components())
                .parts(
                        "expansions",
                        expansions.stream().map(KernelExpansion::toState).toList())
                .byView("weights", sensitivities)
                .vector("ridges", ridges)
                .vector("eigenvalues", eigenvalues)
                .matrix("joint_score_covariance", predictor.get().scoreCovariance);
        predictor.get().regression.save(parameters);
    }

    @Override
    protected void addOutputs(Views data, Outputs.Builder outputs) {
        outputs.figure("eigenvalues", eigenvalues)
                .figure("gamma", viewNames().stream().map(this::gamma).toList())
                .figure("c", viewNames().stream().map(this::c).toList())
                .figure(
                        "landmarks",
                        viewNames().stream().map(this::countLandmarks).toList());
    }

    private static Predictor learnPredictor(List<KernelExpansion> expansions, List<CentredRows> rows) {
        DMatrixRMaj scores = CommonOps_DDRM.concatColumnsMulti(IntStream.range(0, rows.size())
                .mapToObj(i -> expansions.get(i).computeScores(rows.get(i)))
                .toArray(DMatrixRMaj[]::new));
        double degrees = scores.numRows - 1;
        DMatrixRMaj covariance = Products.gram(scores);
        Vectors.scale(1 / degrees, covariance.data);
        return new Predictor(
                ScoreRegression.learn(rows.stream().map(Design::of).toList(), scores, degrees), covariance);
    }
}
