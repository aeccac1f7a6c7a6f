package parallax.posterior;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import parallax.BadInputException;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.meanfield.MeanField;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.numerics.Moments;
import parallax.posterior.StanCsv.LogLikelihood;
import parallax.tensor.Dim;

class StanCsvTest {
    private static final Model MODEL = Model.of(m -> {
        m.sample("W", Normal.standard(), m.dim("gene", List.of("=1+1", "b\tc")), m.dim("factor", 3));
        m.sample("=a.b,c__", Normal.standard());
        m.sample("=a b c!", Normal.standard());
    });

    @Test
    void variationalDrawsAreOneFixedParamChainWithLogLikelihood(@TempDir Path directory) throws IOException {
        Model model = Model.of(m -> m.observe(
                "y", Normal.meanSd(m.sample("mu", Normal.standard()), 1), new double[] {0.5, 2}, m.dim("row", 2)));
        Posterior posterior = MeanField.defaults().draws(5).fit(model);
        List<Path> files = StanCsv.write(posterior, directory);
        assertThat(files).hasSize(1);
        List<String> lines = Files.readAllLines(files.get(0));
        assertThat(lines).contains("# method = sample", "# algorithm = fixed_param", "# num_samples = 5");

        List<String> rows = lines.stream().filter(line -> !line.startsWith("#")).toList();
        assertThat(rows).hasSize(6).startsWith("lp__,accept_stat__,mu,log_lik.1,log_lik.2");
        for (int draw = 0; draw < 5; draw++) {
            String[] cells = rows.get(draw + 1).split(",", -1);
            double mu = posterior.draws("mu").get(draw).get();
            assertThat(Double.parseDouble(cells[2])).isEqualTo(mu);
            assertThat(Double.parseDouble(cells[4]))
                    .isCloseTo(-0.5 * ((2 - mu) * (2 - mu) + Math.log(2 * Math.PI)), within(1e-6));
        }
    }

    @Test
    void compactFilesKeepEveryDrawWithinAFractionOfItsSpread(@TempDir Path directory) throws IOException {
        Posterior posterior = MeanField.defaults().draws(1000).fit(Model.of(m -> {
            m.sample("offset", Normal.meanSd(1e6, 1e-3));
            m.sample("skewed", Gamma.shapeRate(0.2, 1));
            m.sample("bulk", Normal.standard(), m.dim("feature", 1000));
        }));
        List<Path> files = StanCsv.writeCompact(posterior, directory);
        assertThat(Files.size(files.get(0))).isLessThan(8_000_000);
        List<String> rows = readRows(files);
        assertThat(rows).hasSize(1001);
        double[] offsets = posterior.draws("offset").values();
        double[] skewed = posterior.draws("skewed").values();
        for (int draw = 0; draw < offsets.length; draw++) {
            String[] cells = rows.get(draw + 1).split(",", 5);
            assertThat(Double.parseDouble(cells[2])).isCloseTo(offsets[draw], within(1e-5));
            assertThat(Double.parseDouble(cells[3])).isCloseTo(skewed[draw], within(5e-4 * skewed[draw]));
        }
    }

    @Test
    void columnsAreIdentifiersWithTheFirstIndexFastest(@TempDir Path directory) throws IOException {
        Posterior posterior = Nuts.defaults().chains(2).draws(5).fit(MODEL);
        List<String> rows = Files.readAllLines(
                        StanCsv.write(posterior, directory).get(1))
                .stream()
                .filter(line -> !line.startsWith("#"))
                .toList();
        assertThat(rows).hasSize(6);
        assertThat(rows.get(0)).endsWith("energy__,W.1.1,W.2.1,W.1.2,W.2.2,W.1.3,W.2.3,x_a_b_c_,x_a_b_c__2");
        assertThat(Double.parseDouble(rows.get(3).split(",", -1)[9]))
                .isEqualTo(posterior.draws("W").values(0, 1)[7]);
        assertThat(Files.readAllLines(directory.resolve("labels.tsv"))).contains("W.1.2\tW[=1+1,1]", "W.2.1\tW[b c,0]");
    }

    @Test
    void namesKeepTheirLettersAndAvoidThoseThatReadersReserve(@TempDir Path directory) throws IOException {
        List<String> names =
                List.of("μ", "σ²", "draw", "chain", "chain_", "a b", "a_b", "μ_dim_0", "log lik", "=1", "sample", "NA");
        Posterior posterior = fit(Model.of(m -> names.forEach(name -> m.sample(name, Normal.standard()))));
        assertThat(readRows(StanCsv.write(posterior, directory)).get(0))
                .endsWith("energy__,μ,σ²,draw_,chain_2,chain_,a_b_2,a_b,μ_dim_0_,log_lik_2,x_1,sample_,NA_");
        assertThat(Files.readAllLines(directory.resolve("labels.tsv")))
                .contains("μ\tμ", "σ²\tσ²", "draw_\tdraw", "a_b_2\ta b", "x_1\t'=1");
    }

    @Test
    void logLikIsTheDensityOfEachObservedRowWithItsLatentIntegratedOut(@TempDir Path directory) throws IOException {
        double[] y = {0.5, Double.NaN, -1, 2};
        Posterior posterior = fit(Model.of(m -> {
            Dim row = m.dim("row", List.of("p", "q", "r", "s"));
            Expr z = m.sample("z", Normal.meanSd(m.sample("mu", Normal.standard()), 1), row);
            m.observe("y", Normal.meanSd(z, 1), y, row);
        }));
        List<String> rows = readRows(StanCsv.write(posterior, directory));
        assertThat(rows.get(0)).endsWith("mu,z.1,z.2,z.3,z.4,log_lik.1,log_lik.2,log_lik.3");
        for (String row : rows.subList(1, rows.size())) {
            double[] cells = Arrays.stream(row.split(",", -1))
                    .mapToDouble(Double::parseDouble)
                    .toArray();
            double[] expected = Arrays.stream(y)
                    .filter(Double::isFinite)
                    .map(value -> -Math.pow(value - cells[7], 2) / 4 - Math.log(4 * Math.PI) / 2)
                    .toArray();
            assertThat(Arrays.copyOfRange(cells, 12, 15)).containsExactly(expected, within(1e-6));
        }
        assertThat(Files.readAllLines(directory.resolve("labels.tsv"))).contains("log_lik.2\tlog_lik[r]");

        List<String> without = readRows(StanCsv.write(posterior, directory, LogLikelihood.NEVER));
        assertThat(without.get(0)).endsWith("z.4");
        assertThat(rows.get(5)).startsWith(without.get(5) + ",");
    }

    @Test
    void aSingleObservationHasAnIndexAndASiteNamedLogLikTakesPrecedence(@TempDir Path directory) throws IOException {
        Posterior posterior =
                fit(Model.of(m -> m.observe("y", Normal.meanSd(m.sample("mu", Normal.standard()), 1), 0.3)));
        assertThat(readRows(StanCsv.write(posterior, directory)).get(0)).endsWith("mu,log_lik.1");
        assertThat(readRows(StanCsv.write(posterior.reporting("log_lik", posterior.site("mu")), directory))
                        .get(0))
                .endsWith("mu,log_lik");
    }

    @Test
    void theHeaderSaysWhyLogLikIsOmitted(@TempDir Path directory) throws IOException {
        double[] y = new Random(1).doubles(10_001).toArray();
        Posterior large = Nuts.defaults()
                .chains(1)
                .draws(1000)
                .fit(Model.of(m -> m.observe(
                        "y", Normal.meanSd(m.sample("mu", Normal.standard()), 1), y, m.dim("row", y.length))));
        assertThat(Files.readString(StanCsv.write(large, directory).get(0)))
                .contains("# log_lik is omitted. 10001 rows times 1000 draws")
                .doesNotContain("log_lik.1");

        Moments moments = Moments.of(DMatrixRMaj.wrap(y.length, 1, y));
        Posterior fromMoments = fit(Model.of(m -> m.observe(
                "y", Normal.meanSd(m.sample("mu", Normal.standard()), 1), m.rows("row", moments, m.dim("column", 1)))));
        assertThat(Files.readString(StanCsv.write(fromMoments, directory).get(0)))
                .contains("# log_lik is omitted. The rows are known only by their moments");
        assertThatThrownBy(() -> StanCsv.write(fromMoments, directory, LogLikelihood.ALWAYS))
                .isInstanceOf(BadInputException.class);
    }

    private static Posterior fit(Model model) {
        return Nuts.defaults().chains(1).draws(5).fit(model);
    }

    private static List<String> readRows(List<Path> chains) throws IOException {
        return Files.readAllLines(chains.get(0)).stream()
                .filter(line -> !line.startsWith("#"))
                .toList();
    }

    @Test
    void chainsOfAnEarlierRunAreNotMixedIn(@TempDir Path directory) throws IOException {
        List<Path> earlier = StanCsv.write(Nuts.defaults().chains(3).draws(5).fit(MODEL), directory);
        assertThatThrownBy(
                        () -> StanCsv.write(Nuts.defaults().chains(2).draws(5).fit(MODEL), directory))
                .hasMessageContaining("chain_3.csv");
        assertThat(earlier).allMatch(Files::exists);
    }
}
