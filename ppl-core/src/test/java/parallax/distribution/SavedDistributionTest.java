package parallax.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.internal.serialization.SourceClasses;
import parallax.internal.serialization.TraceCodec;
import parallax.model.Model;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.numerics.Randomness;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Every distribution of the {@link Table} survives encoding, both as itself and as a user's distribution that delegates to it. */
class SavedDistributionTest {
    private record Delegating(Distribution base) implements Distribution {
        @Override
        public Support support() {
            return base.support();
        }

        @Override
        public List<Parameter> parameters() {
            return base.parameters();
        }

        @Override
        public Shape eventShape() {
            return base.eventShape();
        }

        @Override
        public Shape batchShape() {
            return base.batchShape();
        }

        @Override
        public Expr logDensity(Expr x) {
            return base.logDensity(x);
        }

        @Override
        public Expr draw(Noise noise) {
            return base.draw(noise);
        }
    }

    @ParameterizedTest
    @MethodSource("parallax.distribution.Table#all")
    void keepsClassDensityAndDraws(DistributionCase row) {
        Expr numbers = Expr.variable("numbers", row.numbers().shape());
        Distribution original = row.given(numbers);
        Expr data = Expr.of(row.points());
        Trace trace = Model.of(m -> {
                    m.observe("unknown", original, data);
                    m.observe("known", row.known(), data);
                    m.observe("delegating", new Delegating(original), data);
                })
                .trace();
        TraceCodec.Encoded encoded = TraceCodec.encode(trace);
        assertThat(encoded.userCode()).isEmpty();
        TraceCodec.Decoded decoded = TraceCodec.decode(encoded.state());
        assertThat(getSite(decoded.trace(), "unknown").distribution()).hasSameClassAs(original);
        for (Site.Observed site : trace.sites(Site.Observed.class)) {
            List<Tensor> expected = evaluate(site, numbers, row);
            List<Tensor> actual = evaluate(
                    getSite(decoded.trace(), site.name()),
                    decoded.freeVariables().get("numbers"),
                    row);
            // A recorded density has simplified formulas in x that the method would compute numerically, which rounds
            // differently.
            double tolerance = site.distribution() instanceof Delegating ? 1e-14 : 0;
            assertThat(actual.get(0).toArray())
                    .as(site.name())
                    .containsExactly(expected.get(0).toArray(), within(tolerance));
            assertThat(actual.get(1)).as(site.name()).isEqualTo(expected.get(1));
        }
    }

    @Test
    void tableHasEveryDistributionClass() {
        Set<Class<?>> enrolled = Table.all().map(row -> row.known().getClass()).collect(Collectors.toSet());
        // TraceCodecTest covers those that are not proper, and a Mixture covers its Stacked components.
        // ScanSitesTest and ForecastTest cover those that only a scan creates.
        assertThat(SourceClasses.list("parallax/distribution").stream()
                        .filter(type ->
                                Distribution.class.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers()))
                        .filter(type -> !enrolled.contains(type))
                        .map(Class::getSimpleName))
                .containsExactlyInAnyOrder("Flat", "PointEstimate", "Stacked", "Sequential", "MissingCells");
    }

    private static Site.Observed getSite(Trace trace, String name) {
        return (Site.Observed) trace.site(name);
    }

    private static List<Tensor> evaluate(Site.Observed site, @Nullable Expr numbers, DistributionCase row) {
        return Graphs.evaluate(
                List.of(site.logDensity(), site.draw()),
                numbers == null ? Map.of() : Map.of(numbers, row.numbers()),
                new Randomness(3));
    }
}
