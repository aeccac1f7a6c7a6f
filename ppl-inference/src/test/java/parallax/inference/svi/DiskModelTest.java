package parallax.inference.svi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import parallax.BadInputException;
import parallax.density.LogDensity;
import parallax.density.Target;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Flat;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.DiskRows;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;

class DiskModelTest {
    private static final Dim ROW = Dim.of("row", 64);
    private static final Dim COLUMN = Dim.of("column", 2);

    @TempDir
    Path directory;

    /** Sorted by outcome, so that no stretch of the file is like the whole, and not a whole number of batches. */
    private static double[][] table() {
        Random random = new Random(1);
        double[][] rows = new double[3001][];
        Arrays.setAll(rows, i -> {
            double x = 2 + random.nextGaussian();
            return new double[] {x, random.nextDouble() < 1 / (1 + Math.exp(0.4 * x)) ? 1 : 0};
        });
        Arrays.sort(rows, Comparator.comparingDouble(row -> row[1]));
        return rows;
    }

    private DiskModel onDisk(double[][] table, BiConsumer<ModelBuilder, Expr> modelFunction) throws IOException {
        Iterator<double[]> rows = List.of(table).iterator();
        DiskRows disk = DiskRows.of(directory, 2, row -> {
            boolean any = rows.hasNext();
            System.arraycopy(any ? rows.next() : row, 0, row, 0, 2);
            return any;
        });
        return DiskModel.of(disk, ROW, COLUMN, modelFunction);
    }

    private static void logistic(ModelBuilder m, Expr rows) {
        Expr slope = m.sample("slope", Normal.meanSd(0, 5));
        m.observe("y", Bernoulli.logit(slope.times(rows.at(COLUMN, 0))), rows.at(COLUMN, 1));
    }

    private static Model inMemory(double[][] table) {
        return Model.of(m -> logistic(m, Expr.of(table, Dim.of("all", table.length), COLUMN)));
    }

    @Test
    void aPassGivesTheDensityOfAllTheRowsLessThoseThatAreMissing() throws IOException {
        double[][] table = table();
        table[2000][1] = Double.NaN;
        assertRefused(onDisk(table, DiskModelTest::logistic), "after 1984 rows", "missing");
        DiskModel model =
                onDisk(table, (m, rows) -> logistic(m.mask(rows.at(COLUMN, 1).equalTo(rows.at(COLUMN, 1))), rows));
        LogDensity disk = new DiskDensity(model, Target.of(model.joint(model.batchFrom(0))), UnaryOperator.identity());
        double[] point = {0.3};
        double[][] gradients = new double[2][1];
        assertThat(disk.evaluate(point, gradients[0]))
                .isCloseTo(Target.of(inMemory(table)).newDensity().evaluate(point, gradients[1]), within(1e-8));
        assertThat(gradients[0]).containsExactly(gradients[1], within(1e-8));
    }

    @Test
    void batchesFromDiskGiveThePosteriorOfTheRowsInMemory() throws IOException {
        Posterior held = Svi.defaults().draws(4000).fit(inMemory(table()));
        Posterior read = Svi.defaults().draws(4000).fit(onDisk(table(), DiskModelTest::logistic));
        double sd = held.draws("slope").sd().get();
        assertThat(read.mean("slope").get()).isCloseTo(held.mean("slope").get(), within(0.15 * sd));
        assertThat(read.draws("slope").sd().get()).isCloseTo(sd, withinPercentage(10));
        assertThat(read.warnings()).isEmpty();
    }

    @Test
    void eachRowsDiscreteLatentIsSummedOut() throws IOException {
        Posterior fit = Svi.defaults().draws(4000).fit(onDisk(table(), (m, rows) -> {
            Expr heads = m.sample("heads", Bernoulli.probability(m.sample("share", Beta.shapes(1, 1))), ROW);
            m.observe("y", Normal.meanSd(heads, 0.1), rows.at(COLUMN, 1));
        }));
        double share =
                Arrays.stream(table()).mapToDouble(row -> row[1]).average().orElseThrow();
        double sd = Math.sqrt(share * (1 - share) / table().length);
        assertThat(fit.mean("share").get()).isCloseTo(share, within(0.15 * sd));
        assertThat(fit.draws("share").sd().get()).isCloseTo(sd, withinPercentage(10));
    }

    @Test
    void refusesModelsThatDoNotFactorizeOverRows() throws IOException {
        double[][] impossible = table();
        impossible[1000][1] = 2;
        assertRefused(onDisk(impossible, DiskModelTest::logistic), "after 960 rows", "is 2");
        assertRefused(
                onDisk(
                        table(),
                        (m, rows) -> logistic(m, rows.times(Expr.index(ROW).greaterThan(9)))),
                "its index in the batch");
        assertRefused(
                onDisk(table(), (m, rows) -> {
                    Expr x = rows.at(COLUMN, 0);
                    m.observe("x", Normal.meanSd(m.sample("centre", Flat.real()), 1), x.minus(x.mean(ROW)));
                }),
                "other rows");
        assertRefused(
                onDisk(
                        table(),
                        (m, rows) -> m.observe(
                                "x",
                                Normal.meanSd(0, m.sample("own", Gamma.shapeRate(2, 2), ROW)),
                                rows.at(COLUMN, 0))),
                "\"own\" has a value for each row");
    }

    private static void assertRefused(DiskModel model, String... causes) {
        assertThatThrownBy(() -> Svi.defaults().fit(model))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(causes);
    }
}
