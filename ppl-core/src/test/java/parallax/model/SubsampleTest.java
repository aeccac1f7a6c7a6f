package parallax.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import parallax.compiler.Program;
import parallax.distribution.Noise;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.ScalarFunction;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class SubsampleTest {
    private static final int ROWS = 1000;
    private static final int BATCH = 20;

    private final AtomicInteger rowsComputed = new AtomicInteger();
    private final ScalarFunction counting = ScalarFunction.unary(
            "counting",
            x -> {
                rowsComputed.incrementAndGet();
                return x;
            },
            null);

    private final Model model = Model.of(m -> {
                Dim row = m.dim("row", ROWS);
                Dim group = m.dim("group", 2);
                Expr effect = m.sample("effect", Normal.standard(), group);
                Expr mean = counting.apply(effect.take(group, Expr.index(row).lessThan(300)));
                Tensor y = Tensor.generate(Shape.of(row), i -> i % 7 == 0 ? Double.NaN : 3.0 * i / ROWS);
                m.observe("y", Normal.meanSd(mean, 1), Expr.of(y));
            })
            .subsample("row", BATCH);

    private Program.Runner estimator() {
        Trace trace = model.trace();
        Subsample rows = trace.subsamples().get(0);
        Expr picked = Noise.of("picked", Shape.of(rows.batch())).from((random, none) -> random.nextInt(ROWS));
        List<Expr> terms =
                rows.estimate(trace.sites().stream().map(Site::logDensity).toList(), picked);
        Expr total = terms.stream().map(Expr::sum).reduce(Expr.of(0), Expr::plus);
        return Program.of(List.of(trace.site("effect").value()), List.of(total)).newRunner();
    }

    @Test
    void theEstimateIsUnbiased() {
        Program.Runner runner = estimator();
        var estimates = new org.apache.commons.math3.stat.descriptive.SummaryStatistics();
        for (int i = 0; i < 10_000; i++) {
            runner.run(new double[] {2, -1}, 0);
            estimates.addValue(runner.output(0));
        }
        double standardError = estimates.getStandardDeviation() / 100;
        assertThat(standardError).isPositive();
        assertThat(estimates.getMean()).isCloseTo(ModelTest.logJoint(model, 2, -1), within(5 * standardError));
    }

    @Test
    void onlyTheBatchIsComputed() {
        estimator().run(new double[] {2, -1}, 0);
        assertThat(rowsComputed).hasValue(BATCH);
    }
}
