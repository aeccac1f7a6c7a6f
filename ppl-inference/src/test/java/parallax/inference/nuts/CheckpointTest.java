package parallax.inference.nuts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

class CheckpointTest {
    @TempDir
    Path directory;

    /** The expected values are the next draw of each chain under the release that wrote the file. */
    @ParameterizedTest
    @CsvSource({
        "fix-rotation, 0.5256972855190443, 0.5778450349993743",
        "fix-rotation-with-scale, 0.47975476320740956, 0.585795529069883",
        "non-centre, 0.26421054341120986, 0.6758273285770677"
    })
    void formatOneContinuesInTheCoordinatesThatARewriteChose(String name, double firstChain, double secondChain)
            throws Exception {
        Checkpoint saved = loadFixture("format-1-" + name);

        Posterior continued = Nuts.defaults().draws(1).continuing(saved).fit(CheckpointModels.BY_NAME.get(name));

        assertThat(continued.draws("sd").cell(0)).containsExactly(new double[] {firstChain, secondChain}, within(1e-6));
    }

    @Test
    void formatOneContinuesAlongTheFirstDimensionOfATransposedTable() throws Exception {
        Nuts nuts = Nuts.defaults().draws(1).continuing(loadFixture("format-1-feature-major"));

        assertThat(nuts.fit(CheckpointModels.FEATURE_MAJOR).draws("sd").cell(0))
                .containsExactly(new double[] {0.7877409252744187, 0.8716093386574573}, within(1e-6));
    }

    /** The fixtures hold a parameterisation from other initial values, which no optimiser reproduces from the defaults. */
    @ParameterizedTest
    @CsvSource({
        "fix-rotation, 0.5800688749969171, 0.5600803373363407",
        "fix-rotation-with-scale, 0.46299451592401325, 0.5133596355395178",
        "non-centre, 0.8347744864212131, 1.1150073565207084"
    })
    void formatTwoContinuesInItsStoredParameterization(String name, double firstChain, double secondChain)
            throws Exception {
        Checkpoint saved = loadFixture("format-2-" + name);
        Model model = getModel(name);

        Posterior continued = Nuts.defaults().draws(1).continuing(saved).fit(model);

        assertThat(continued.draws("sd").cell(0)).containsExactly(new double[] {firstChain, secondChain}, within(1e-6));
        Checkpoint withoutParameterization = new Checkpoint(saved.seed, saved.chains, null);
        assertThatThrownBy(() ->
                        Nuts.defaults().continuing(withoutParameterization).fit(model))
                .hasMessageContaining("another model");
    }

    @Test
    void formatThreeContinuesWithItsStaticTrajectoriesAndTransforms() throws Exception {
        Nuts nuts = Nuts.defaults().draws(3).continuing(loadFixture("format-3"));

        assertThat(nuts.fit(CheckpointModels.SKEWED).draws("rate").cell(0))
                .containsExactly(
                        new double[] {1.3716613339446426, 0.2665963700151975, 1.5920483962312493}, within(1e-9));
    }

    @ParameterizedTest
    @ValueSource(strings = {"fix-rotation", "fix-rotation-with-scale", "non-centre"})
    void continuedDrawsEqualThoseOfOneLongerRun(String name) throws Exception {
        Nuts nuts = Nuts.defaults().chains(1).warmup(40).seed(3);
        double[] expected = nuts.draws(10).fit(getModel(name)).draws("sd").cell(0);

        Checkpoint saved = saveAndLoad(Checkpoint.of(nuts.draws(5).fit(getModel(name))));

        assertThat(Nuts.defaults()
                        .draws(5)
                        .continuing(saved)
                        .fit(getModel(name))
                        .draws("sd")
                        .cell(0))
                .containsExactly(Arrays.copyOfRange(expected, 5, 10));
    }

    @ParameterizedTest
    @ValueSource(strings = {"fix-rotation", "fix-rotation-with-scale", "non-centre"})
    void runContinuedFromFormatOneSavesItsParameterization(String name) throws Exception {
        Nuts nuts = Nuts.defaults().continuing(saveAndLoad(loadFixture("format-1-" + name)));
        double[] expected = nuts.draws(2).fit(getModel(name)).draws("sd").cell(0);

        Checkpoint saved = saveAndLoad(Checkpoint.of(nuts.draws(1).fit(getModel(name))));

        assertThat(saved.parameterization).isNotNull();
        assertThat(nuts.draws(1)
                        .continuing(saved)
                        .fit(getModel(name))
                        .draws("sd")
                        .cell(0))
                .containsExactly(expected[1], expected[3]);
    }

    @Test
    void siteWithInitialValueStaysCentredWhenContinued() throws Exception {
        Model model = getModel("non-centre");
        Nuts nuts = Nuts.defaults()
                .chains(1)
                .warmup(20)
                .startingAt(Map.of("logit", Tensor.of(new double[8], Dim.of("group", 8))));
        double expected = nuts.draws(2).fit(model).draws("sd").cell(0)[1];

        Checkpoint saved = saveAndLoad(Checkpoint.of(nuts.draws(1).fit(model)));

        assertThat(Nuts.defaults()
                        .draws(1)
                        .continuing(saved)
                        .fit(model)
                        .draws("sd")
                        .cell(0))
                .containsExactly(expected);
    }

    @Test
    void refusesCheckpointOfAnotherModel() throws Exception {
        for (String source : CheckpointModels.BY_NAME.keySet()) {
            Nuts nuts = Nuts.defaults().draws(1).continuing(loadFixture("format-2-" + source));
            CheckpointModels.BY_NAME.forEach((name, model) -> {
                if (!name.equals(source)) {
                    assertThatThrownBy(() -> nuts.fit(model))
                            .isInstanceOf(BadInputException.class)
                            .hasMessageContaining("another model");
                }
            });
        }
    }

    @Test
    void refusesEveryFlippedBitAndEveryOtherLength() throws Exception {
        Path file = directory.resolve("damaged.checkpoint");
        loadFixture("format-2-non-centre").save(file);
        byte[] intact = Files.readAllBytes(file);
        for (int bit = 0; bit < Byte.SIZE * intact.length; bit++) {
            byte[] flipped = intact.clone();
            flipped[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            assertRefused(Files.write(file, flipped, StandardOpenOption.WRITE));
        }
        for (int length = 0; length <= intact.length + Long.BYTES; length++) {
            if (length != intact.length) {
                assertRefused(Files.write(file, Arrays.copyOf(intact, length)));
            }
        }
    }

    private static void assertRefused(Path file) {
        assertThatThrownBy(() -> Checkpoint.load(file)).isInstanceOf(BadInputException.class);
    }

    private static Model getModel(String name) {
        return Objects.requireNonNull(CheckpointModels.BY_NAME.get(name));
    }

    private Checkpoint loadFixture(String name) throws Exception {
        return Checkpoint.load(
                Path.of(getClass().getResource(name + ".checkpoint").toURI()));
    }

    private Checkpoint saveAndLoad(Checkpoint checkpoint) throws Exception {
        Path file = directory.resolve("run.checkpoint");
        checkpoint.save(file);
        return Checkpoint.load(file);
    }
}
