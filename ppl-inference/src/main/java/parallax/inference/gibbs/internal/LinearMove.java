package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.ArraySampler;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.model.Site;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.linalg.Matrices;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Draws shears and rotations of pairs of factors, each from its conditional on that one-parameter group. With a {@link ScaleMove} they generate
 * the whole linear group, along which the alternation of scores and loadings moves slowly.
 */
record LinearMove(FactorStatistics statistics) implements Update {
    private static final Dim SIDE = Dim.of("scores or loadings", 2);

    @Override
    public void apply(SweepState state) {
        FactorProduct product = statistics.product();
        Dim factor = product.factor();
        Dim source = Dim.of(factor.name() + " before the move", factor.size());
        Dim prior = Dim.of(factor.name() + " of the prior", factor.size());
        Expr maps = new PairwiseSampler(prior, source, factor)
                .apply(
                        computeGrams(state, List.of(product.scores()), prior, source),
                        computeGrams(state, product.listLoadings(), prior, source),
                        Noise.of(product.scores().name() + " linear move", Shape.SCALAR)
                                .uniform());
        for (Site.Latent member : product.listMembers()) {
            Expr map = maps.at(SIDE, member.equals(product.scores()) ? 0 : 1);
            state.setValue(member, state.getValue(member).rename(factor, source).dot(map, source));
        }
    }

    /** For each factor along {@code prior}, the members' Gram matrix under that factor's prior precisions. */
    private Expr computeGrams(SweepState state, List<Site.Latent> members, Dim prior, Dim source) {
        Dim factor = statistics.product().factor();
        Shape shape = Shape.of(prior, source, factor);
        List<Expr> grams = new ArrayList<>();
        for (Site.Latent member : members) {
            Expr value = state.getValue(member);
            Expr precision = statistics.getPrecision(state, member);
            Expr byPrior = precision.shape().contains(factor) ? precision.rename(factor, prior) : precision;
            grams.add(state.contract(List.of(value, value.rename(factor, source), byPrior), shape));
        }
        return SweepState.sum(grams).expand(shape);
    }

    @Override
    public String describe() {
        return "shears and rotations of " + statistics.product();
    }

    /** Takes the Gram matrices of the scores, those of the loadings and a seed, and gives the matrix that multiplies each side. */
    private record PairwiseSampler(Dim prior, Dim source, Dim factor) implements SamplingOperation {
        @Override
        public List<Shape> inputs() {
            Shape grams = Shape.of(prior, source, factor);
            return List.of(grams, grams, Shape.SCALAR);
        }

        @Override
        public Shape output() {
            return Shape.of(SIDE, source, factor);
        }

        @Override
        public Runnable bind(double[][] inputs, double[] output) {
            int size = factor.size();
            Side scores = new Side(size);
            Side loadings = new Side(size);
            return () -> {
                UniformRandomProvider random = RandomStreams.of(Double.doubleToLongBits(inputs[2][0]));
                scores.reset(inputs[0]);
                loadings.reset(inputs[1]);
                // A random cycle of pairs, since all pairs would take time in the fourth power of the size.
                int[] order = ArraySampler.shuffle(random, Matrices.indices(size));
                for (int pair = 0; pair < size; pair++) {
                    int first = order[pair];
                    int second = order[(pair + 1) % size];
                    shear(random, scores, loadings, first, second);
                    shear(random, scores, loadings, second, first);
                    rotate(random, scores, loadings, first, second);
                }
                scores.copyMap(output, 0);
                loadings.copyMap(output, size * size);
            };
        }

        /** Adds a multiple of scores i to scores j, and subtracts it of loadings j from loadings i. Its conditional is normal. */
        private static void shear(UniformRandomProvider random, Side scores, Side loadings, int i, int j) {
            double precision = scores.get(j, i, i) + loadings.get(i, j, j);
            if (precision > 0) {
                double multiple = (loadings.get(i, i, j) - scores.get(j, i, j)) / precision
                        + ZigguratSampler.NormalizedGaussian.of(random).sample() / Math.sqrt(precision);
                scores.transform(i, j, 1, 0, multiple);
                loadings.transform(i, j, 1, -multiple, 0);
            }
        }

        /** Twice the angle has a von Mises conditional, which a slice sampler draws from. */
        private static void rotate(UniformRandomProvider random, Side scores, Side loadings, int i, int j) {
            double cosineWeight = 0;
            double sineWeight = 0;
            for (Side side : List.of(scores, loadings)) {
                cosineWeight += (side.get(i, i, i) - side.get(i, j, j) + side.get(j, j, j) - side.get(j, i, i)) / 4;
                sineWeight += (side.get(i, i, j) - side.get(j, i, j)) / 2;
            }
            if (!Double.isFinite(cosineWeight + sineWeight)) {
                return;
            }
            double maxEnergy = -Math.log(random.nextDouble());
            double upper = random.nextDouble(Math.PI);
            double lower = upper - Math.PI;
            while (true) {
                double angle = lower + (upper - lower) * random.nextDouble();
                double sine = Math.sin(angle);
                double cosine = Math.cos(angle);
                if (2 * sine * (sineWeight * cosine - cosineWeight * sine) <= maxEnergy) {
                    scores.transform(i, j, cosine, sine, -sine);
                    loadings.transform(i, j, cosine, sine, -sine);
                    return;
                }
                lower = angle < 0 ? angle : lower;
                upper = angle < 0 ? upper : angle;
            }
        }
    }

    /** The Gram matrices of one side, followed by the matrix that has been applied to it. */
    private static final class Side {
        private final int size;
        private final double[] cells;

        Side(int size) {
            this.size = size;
            cells = new double[(size + 1) * size * size];
        }

        void reset(double[] grams) {
            System.arraycopy(grams, 0, cells, 0, grams.length);
            Arrays.fill(cells, grams.length, cells.length, 0);
            for (int cell = grams.length; cell < cells.length; cell += size + 1) {
                cells[cell] = 1;
            }
        }

        double get(int matrix, int row, int column) {
            return cells[(matrix * size + row) * size + column];
        }

        /** Multiplies factors i and j by {@code own}, and adds {@code intoFirst} times j to i, and {@code intoSecond} times i to j. */
        void transform(int i, int j, double own, double intoFirst, double intoSecond) {
            for (int row = 0; row < cells.length; row += size) {
                mix(row + i, row + j, own, intoFirst, intoSecond);
            }
            for (int matrix = 0; matrix < size; matrix++) {
                for (int column = 0; column < size; column++) {
                    mix(
                            (matrix * size + i) * size + column,
                            (matrix * size + j) * size + column,
                            own,
                            intoFirst,
                            intoSecond);
                }
            }
        }

        private void mix(int first, int second, double own, double intoFirst, double intoSecond) {
            double before = cells[first];
            cells[first] = own * before + intoFirst * cells[second];
            cells[second] = own * cells[second] + intoSecond * before;
        }

        void copyMap(double[] target, int start) {
            System.arraycopy(cells, size * size * size, target, start, size * size);
        }
    }
}
