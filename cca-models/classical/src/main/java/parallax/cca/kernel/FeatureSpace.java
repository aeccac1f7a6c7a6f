package parallax.cca.kernel;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.CombinationSampler;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.FitContext;
import parallax.cca.classical.internal.solve.Covariance;
import parallax.cca.classical.internal.solve.Ranks;
import parallax.numerics.Moments;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.CentredRows;

/**
 * Each view's feature map, and the moments of the training rows under them: all of a kernel fit that no ridge changes.
 *
 * @param means those of all views' coordinates, end to end
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record FeatureSpace(List<FeatureMap> maps, double[] means, Covariance covariance) {
    /** The rows whose coordinates are in memory at once. */
    private static final int BLOCK_ROWS = 4096;
    /** The most copies of the joint covariance that a fit holds at once. */
    private static final int COVARIANCE_COPIES = 6;

    /** Takes every row as a landmark, or a random {@code maxLandmarks} of them if there are more. */
    static FeatureSpace of(FitContext context, List<KernelFunction> kernels, int maxLandmarks) {
        List<String> names = context.views().names();
        List<CentredRows> rows = listRows(context);
        int rowCount = context.views().samples();
        boolean isExact = rowCount <= maxLandmarks;
        int[] landmarks = isExact
                ? Matrices.indices(rowCount)
                : new CombinationSampler(RandomStreams.of(context.seed()), rowCount, maxLandmarks).sample();
        double width = (double) landmarks.length * names.size();
        Heap.require(
                COVARIANCE_COPIES * width * width
                        + (isExact ? 0 : 2 * width * Math.min(rowCount, BLOCK_ROWS))
                        + 2.0
                                * landmarks.length
                                * rows.stream().mapToInt(CentredRows::columns).sum(),
                "Kernel CCA on " + landmarks.length + " landmarks",
                "Lower `landmarks`.");
        FeatureMap[] maps = new FeatureMap[names.size()];
        Parallel.forEach(maps.length, i -> {
            maps[i] = FeatureMap.of(
                    names.get(i), kernels.get(i), rows.get(i).select(landmarks).toMatrix());
            Ranks.require(names.get(i), maps[i].rank(), 1);
        });
        Moments moments = isExact
                ? Moments.of(CommonOps_DDRM.concatColumnsMulti(
                        Arrays.stream(maps).map(FeatureMap::coordinates).toArray(DMatrixRMaj[]::new)))
                : accumulateMoments(context, maps, rows);
        DMatrixRMaj joint = moments.scatter();
        Vectors.scale(1.0 / (rowCount - 1), joint.data);
        int[] ranks = Arrays.stream(maps).mapToInt(FeatureMap::rank).toArray();
        return new FeatureSpace(List.of(maps), moments.mean(), new Covariance(names, ranks, joint));
    }

    /** Returns each view's training rows on the fitted scale. */
    static List<CentredRows> listRows(FitContext context) {
        return IntStream.range(0, context.views().size())
                .mapToObj(i -> context.scaling(i).lazily(context.views().get(i)))
                .toList();
    }

    double[] getMeans(int view) {
        return Arrays.copyOfRange(means, covariance.start(view), covariance.start(view + 1));
    }

    double computeTotalVariance(int view) {
        return Vectors.sum(Matrices.diagonal(covariance.joint()), covariance.start(view), covariance.start(view + 1));
    }

    private static Moments accumulateMoments(FitContext context, FeatureMap[] maps, List<CentredRows> rows) {
        int rowCount = context.views().samples();
        return IntStream.iterate(0, from -> from < rowCount, from -> from + BLOCK_ROWS)
                .mapToObj(from -> {
                    context.progress().report(from, rowCount);
                    int[] block = IntStream.range(from, Math.min(rowCount, from + BLOCK_ROWS))
                            .toArray();
                    return Moments.of(CommonOps_DDRM.concatColumnsMulti(IntStream.range(0, maps.length)
                            .mapToObj(i -> maps[i].apply(rows.get(i).select(block)))
                            .toArray(DMatrixRMaj[]::new)));
                })
                .reduce(Moments::merge)
                .orElseThrow();
    }
}
