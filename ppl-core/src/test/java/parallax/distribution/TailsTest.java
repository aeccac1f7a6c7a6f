package parallax.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.graph.Numbers.assertClose;
import static parallax.graph.Numbers.assertGradient;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class TailsTest {
    private static final String WITH_TAILS = "parallax.distribution.Table#withTails";

    @ParameterizedTest
    @MethodSource(WITH_TAILS)
    void bothTailsMatchTheReferenceAndHaveGradients(DistributionCase row) {
        Tensor points = row.points();
        Tails tails = ((Univariate) row.known()).tails(Expr.of(points));
        double[] cdf = points.map(row.statistics().get(0).reference().cdf()).toArray();
        assertClose(tails.logCdf().exp().value().toArray(), cdf, 1e-8);
        assertClose(tails.logSurvival().exp().complement().value().toArray(), cdf, 1e-8);

        Expr numbers = Expr.variable("numbers", row.numbers().shape());
        Tails unknown = ((Univariate) row.given(numbers)).tails(Expr.of(points));
        Expr both = unknown.logCdf().exp().plus(unknown.logSurvival().times(2).exp());
        assertGradient(both.sum(), numbers, row.numbers().toArray());
    }

    @ParameterizedTest
    @MethodSource(WITH_TAILS)
    void cdfIsZeroOrOneAtInfinity(DistributionCase row) {
        double nothing = Double.NEGATIVE_INFINITY;
        Tails tails = ((Univariate) row.known()).tails(Expr.of(new double[] {nothing, -nothing}, Dim.of("end", 2)));
        assertClose(tails.logCdf().value().toArray(), new double[] {nothing, 0}, 0);
        assertClose(tails.logSurvival().value().toArray(), new double[] {0, nothing}, 0);
    }

    @ParameterizedTest
    @MethodSource(WITH_TAILS)
    void theQuantileInvertsTheCdf(DistributionCase row) {
        Expr logOdds = Expr.of(new double[] {-9, -1.2, 0, 0.4, 9}, Dim.of("level", 5));
        Univariate known = (Univariate) row.known();
        Expr x = known.quantile(logOdds);
        if (known.support() instanceof Integers) {
            assertThat(x.floor().equalTo(x).isAll(1)).isTrue();
            assertThat(known.tails(x).logOdds().atLeast(logOdds).isAll(1)).isTrue();
            assertThat(known.tails(x.minus(1)).logOdds().lessThan(logOdds).isAll(1))
                    .isTrue();
        } else {
            assertClose(
                    known.tails(x).logOdds().value().toArray(), logOdds.value().toArray(), 1e-8);
            Expr numbers = Expr.variable("numbers", row.numbers().shape());
            assertGradient(
                    ((Univariate) row.given(numbers)).quantile(logOdds).atan().sum(),
                    numbers,
                    row.numbers().toArray());
        }
    }

    @ParameterizedTest
    @CsvFileSource(resources = "tails.csv")
    void farTailsMatchR(String name, double at, double logDensity, double logCdf, double logSurvival) {
        DistributionCase row = name.equals("Gamma vague")
                ? DistributionCase.of(name, p -> Gamma.shapeRate(p[0], p[1]), Table.gamma(1e-3, 1e-3), 1e-3, 1e-3)
                : Table.named(name);
        Univariate known = (Univariate) row.known();
        Expr x = Expr.of(at);
        assertClose(known.logDensity(x).value().get(), logDensity, 1e-9);
        assertThat(known.logCdf(x).value().get()).isCloseTo(logCdf, within(1e-8 * Math.abs(logCdf) + 1e-300));
        assertThat(known.logSurvival(x).value().get())
                .isCloseTo(logSurvival, within(1e-8 * Math.abs(logSurvival) + 1e-300));

        Expr numbers = Expr.variable("numbers", row.numbers().shape());
        assertGradient(
                ((Univariate) row.given(numbers)).tails(x).logOdds(),
                numbers,
                row.numbers().toArray());
    }

    @Test
    void closedFormsHoldWhereTheirProbabilitiesUnderflow() {
        Expr far = Expr.of(2000);
        assertClose(Gumbel.locationScale(0, 2).logSurvival(far).value().get(), -1000, 1e-15);
        assertClose(Gumbel.locationScale(0, 2).quantile(far).value().get(), 4000, 1e-15);
        assertClose(Laplace.locationScale(0, 2).logCdf(far.negate()).value().get(), -1000 - Math.log(2), 1e-15);
        assertClose(Weibull.shapeScale(100, 1).logCdf(Expr.of(1e-9)).value().get(), 100 * Math.log(1e-9), 1e-15);
        assertClose(
                Normal.standard()
                        .tails(Normal.standard().quantile(far))
                        .logOdds()
                        .value()
                        .get(),
                2000,
                1e-14);
    }

    @Test
    void aTruncationFarOutIsStillNormalisedAndCanBeDrawn() {
        // By Mills' ratio, the density at the bound is z + 1/z - 2/z^3, and the mean excess is that less z.
        Truncated tail = Truncated.atLeast(Normal.standard(), 100);
        assertClose(tail.logDensity(Expr.of(100)).exp().value().get(), 100 + 1e-2 - 2e-6, 1e-10);
        double[] draws = Model.of(m -> m.sample("x", tail, m.dim("row", 2500)))
                .simulate(1)
                .get("x")
                .toArray();
        assertThat(Arrays.stream(draws).average().orElseThrow()).isCloseTo(100.01, within(5 * 0.01 / 50));

        Truncated seen = Truncated.atLeast(Poisson.logRate(-800), 1);
        assertClose(seen.logDensity(Expr.of(1)).value().get(), 0, 1e-12);
        assertClose(Model.of(m -> m.sample("x", seen)).simulate(1).get("x").get(), 1, 0);
    }

    @Test
    void boundsMayBeInfiniteInSomeCells() {
        Dim row = Dim.of("row", 3);
        double none = Double.POSITIVE_INFINITY;
        Expr lower = Expr.of(new double[] {-none, 0, -none}, row);
        Expr upper = Expr.of(new double[] {none, none, 0}, row);
        Expr mean = Expr.variable("mean", Shape.SCALAR);
        double atMode = -Normal.LOG_TWO_PI / 2;
        Expr truncated = logJoint(Truncated.between(Normal.meanSd(mean, 1), lower, upper), Expr.fill(0, Shape.of(row)));
        assertClose(assertGradient(truncated, mean, 0), 3 * atMode + 2 * Math.log(2), 1e-14);
        Expr censored = logJoint(Censored.between(Normal.meanSd(mean, 1), lower, upper), Expr.fill(0, Shape.of(row)));
        assertClose(assertGradient(censored, mean, 0), atMode - 2 * Math.log(2), 1e-14);
    }

    @Test
    void flagsMarkCensoredTimes() {
        Dim row = Dim.of("row", 3);
        Expr rate = Expr.variable("rate", Shape.SCALAR);
        Expr flag = Expr.of(new int[] {0, 1, 0}, row);
        Expr times = Expr.of(new double[] {1, 4, 2}, row);
        Expr right = logJoint(Censored.rightWhere(Exponential.rate(rate), flag), times);
        assertClose(assertGradient(right, rate, 0.5), 2 * Math.log(0.5) - 3.5, 1e-14);
        Expr left = logJoint(Censored.leftWhere(Exponential.rate(rate), flag), times);
        assertClose(assertGradient(left, rate, 0.5), 2 * Math.log(0.5) - 1.5 + Math.log1p(-Math.exp(-2)), 1e-14);
        Expr counts = logJoint(Censored.rightWhere(Geometric.probability(rate), flag), times);
        assertClose(assertGradient(counts, rate, 0.3), 2 * Math.log(0.3) + 7 * Math.log(0.7), 1e-14);
    }

    private static Expr logJoint(Distribution distribution, Expr data) {
        return Model.of(m -> m.observe("y", distribution, data)).trace().logJoint();
    }
}
