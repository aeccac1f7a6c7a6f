package parallax.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import parallax.distribution.Flat;
import parallax.distribution.HalfCauchy;
import parallax.distribution.Normal;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

class PrintingTest {
    private static final Model SCHOOLS = Model.of(m -> {
        Dim school = m.dim("school", 3);
        Expr mu = m.sample("mu", Normal.meanSd(0, 5));
        Expr tau = m.sample("tau", HalfCauchy.scale(5));
        Expr theta = m.deterministic("theta", mu.plus(tau.times(m.sample("z", Normal.standard(), school))));
        m.observe(
                "y",
                Normal.meanSd(theta, Expr.of(new double[] {15, 10, 16}, school)),
                new double[] {28, Double.NaN, -3},
                school);
    });

    @Test
    void printsOneLinePerSite() {
        assertThat(SCHOOLS.subsample("school", 2)).hasToString("""
                mu ~ Normal(mean = 0, sd = 5)
                tau ~ HalfCauchy(scale = 5)
                z[school=3] ~ Normal(mean = 0, sd = 1)
                theta[school=3] = mu + tau * z
                observe y[school=3] ~ Normal(mean = theta, sd = data[school]), 1 missing
                subsample school in batches of 2""");
    }

    @Test
    void formulasHaveTheBracketsThatTheyNeedAndNoOthers() {
        Dim row = Dim.of("row", 3);
        Expr a = Expr.variable("a", Shape.SCALAR);
        Expr b = Expr.variable("b", Shape.of(row));
        Map<String, Expr> formulas = Map.of(
                "a - (b - 1e-14)", a.minus(b.minus(1e-14)),
                "(a + b) * a / (b * a)", a.plus(b).times(a).dividedBy(b.times(a)),
                "(-a)^2 + sqrt(b + 1)", a.negate().square().plus(b.plus(1).sqrt()),
                "-(a + b)", a.plus(b).negate(),
                "sigmoid(1 / a) < b", a.reciprocal().sigmoid().lessThan(b),
                "dot(b, exp(b), over row)", b.dot(b.exp(), row),
                "b[2] + b[later + 1]", b.at(row, 2).plus(b.slice(row, 1, Dim.of("later", 2))));
        formulas.forEach((text, value) -> assertThat(new Formula().of(value)).isEqualTo(text));
    }

    @Test
    void arrowsPassThroughDeterministicSitesAndPlatesGroupDimensions() {
        assertThat(SCHOOLS.graph().toMermaid()).isEqualTo("""
                flowchart TD
                  n0(["mu<br>~ Normal"])
                  n1(["tau<br>~ HalfCauchy"])
                  subgraph plate2 ["school (3)"]
                    n2(["z<br>~ Normal"])
                    n3["theta<br>deterministic"]
                    n4(["y<br>~ Normal"]):::observed
                  end
                  n0 --> n3
                  n1 --> n3
                  n2 --> n3
                  n3 --> n4
                  classDef observed fill:#ddd,color:#000
                """);
        assertThat(SCHOOLS.graph().toDot())
                .contains("subgraph cluster2 {", "n4 [label=\"y\\n~ Normal\" style=filled]", "n3 -> n4");
    }

    @Test
    void aBoundIsAParent() {
        Model model =
                Model.of(m -> m.sample("above", Flat.on(Support.greaterThan(m.sample("floor", Normal.standard())))));
        assertThat(model.graph().nodes().get(1).parents()).containsExactly(0);
    }

    @Test
    void namesStayText() {
        ModelGraph graph =
                Model.of(m -> m.sample("<b>\"]\\N&lt;", Normal.standard())).graph();
        assertThat(graph.toMermaid()).contains("\"#60;b#62;#34;#93;#92;N#38;lt#59;<br>");
        assertThat(graph.toDot()).contains("label=\"<b>\\\"]\\\\N&amp;lt;\\n");
    }
}
