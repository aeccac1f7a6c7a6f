package parallax.cca.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.BadInputException;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.numerics.internal.linalg.Matrices;

/** Compares the files of write_fixtures.py with its CSV files. */
class FormatsTest {
    private static final TableFormat DEFAULT = TableFormat.DEFAULT;
    private static final View RNA = ViewReader.read(getFixture("rna.csv"));

    static Path getFixture(String name) {
        try {
            return Path.of(FormatsTest.class.getResource("/formats/" + name).toURI());
        } catch (URISyntaxException e) {
            throw new AssertionError(e);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "cells.h5ad, X, rna, true",
        "cells.h5ad, csc, rna, true",
        "cells.h5ad, dense, rna, false",
        "cells.h5ad, tiled, rna, false",
        "cells.h5ad, raw, protein, false",
        "study.h5mu, X, rna, true",
        "study.xlsx, X, rna, false",
        "protein.parquet, X, protein, false",
        "rna.mtx, X, rna, true",
        "protein.mtx, X, protein, false",
        "rna.npy, X, rna, false",
        "protein.npy, X, protein, false"
    })
    void givesTheValuesOfTheCsvFile(String file, String layer, String name, boolean isSparse) {
        View expected = ViewReader.read(getFixture(name + ".csv"));
        View view = ViewReader.read(name, getFixture(file), DEFAULT.withLayer(layer));
        View transposed =
                ViewReader.read(name, getFixture(file), DEFAULT.withLayer(layer).withFeaturesInRows());

        assertThat(view).hasToString(expected.toString());
        assertThat(view.values().data).isEqualTo(expected.values().data);
        assertThat(view.findSparseValues().isPresent()).isEqualTo(isSparse);
        assertThat(transposed.values().data).isEqualTo(CommonOps_DDRM.transpose(expected.values(), null).data);
        assertThat(view.hasIds()).isEqualTo(!file.matches(".*(mtx|npy)"));
        if (view.hasIds()) {
            assertThat(view.ids()).isEqualTo(expected.ids()).isEqualTo(transposed.featureNames());
            assertThat(view.featureNames()).isEqualTo(expected.featureNames());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tenx", "tenx/matrix.mtx.gz", "tenx.h5"})
    void splitsTenXMatrixByFeatureType(String file) {
        ViewReader.Contents contents = ViewReader.readAll("counts", getFixture(file), DEFAULT);

        assertThat(contents.views()).extracting(View::name).containsExactly("Gene Expression", "Antibody Capture");
        View genes = contents.views().get(0);
        assertThat(genes.ids()).isEqualTo(RNA.ids());
        assertThat(genes.featureNames()).containsExactly("A", "B", "A-1");
        assertThat(genes.findSparseValues()).isPresent();
        assertThat(genes.values().data).isEqualTo(Matrices.firstColumns(RNA.values(), 3).data);
        assertThat(contents.notes()).singleElement().asString().contains("\"A-1\"");
        View dropped = ViewReader.read("Antibody Capture", getFixture(file), DEFAULT.withDropColumns(List.of("C")));
        assertThat(dropped.values().data).isEqualTo(Matrices.column(RNA.values(), 4));
    }

    @Test
    void readsModalitiesWithTheirOwnSamplesAndAnnotations() {
        Path file = getFixture("study.h5mu");

        assertThat(ViewReader.readAll("study", file, DEFAULT).views()).hasToString("[rna (12 x 5), protein (10 x 3)]");
        assertThat(SampleTableReader.of(DEFAULT)
                        .read(file)
                        .forSamples(RNA.ids())
                        .categories("protein:kind"))
                .startsWith("", "", "", "x", "y");
    }

    @ParameterizedTest
    @CsvSource({"cells.h5ad, true", "labels.parquet, true", "study.xlsx, false"})
    void givesTheSampleTableOfTheCsvFile(String file, boolean declaresCategories) {
        SampleTable expected = SampleTableReader.of(DEFAULT).read(getFixture("labels.csv"));
        SampleTable table = SampleTableReader.of(DEFAULT.withSheet("labels")).read(getFixture(file));

        assertThat(table.ids()).isEqualTo(expected.ids());
        assertThat(table.columns()).isEqualTo(expected.columns());
        for (String column : expected.columns()) {
            assertThat(table.categories(column)).as(column).isEqualTo(expected.categories(column));
        }
        assertThat(table.isNumeric("age")).isTrue();
        assertThat(table.isNumeric("cluster")).isEqualTo(!declaresCategories);
    }

    @Test
    void readsSheetWithTitleMergedHeaderFormulasAndNumbersAsText() {
        View expected = ViewReader.read(getFixture("protein.csv"));
        View view = ViewReader.read("p", getFixture("study.xlsx"), DEFAULT.withSheet("Protein"));

        assertThat(view.ids()).isEqualTo(expected.ids());
        assertThat(view.featureNames()).isEqualTo(expected.featureNames());
        for (int cell = 0; cell < 36; cell++) {
            // XlsxWriter saves 16 digits.
            assertThat(view.values().data[cell]).isCloseTo(expected.values().data[cell], within(1e-15));
        }
    }

    @Test
    void appliesDateAndCodeFormatsAndFillsMergedCells() {
        SampleTable table = SampleTableReader.of(DEFAULT).lenient().read(getFixture("visits.xlsx"));

        assertThat(table.ids()).containsExactly("007", "008", "009");
        assertThat(table.categories("arm")).containsExactly("placebo", "placebo", "drug");
        assertThat(table.categories("visit")).containsExactly("2024-02-28", "2024-02-29", "2024-03-01");
        assertThat(table.numbers("share")).containsExactly(0, 0.125, 0.25);
        assertThatThrownBy(
                        () -> ViewReader.read("v", getFixture("visits.xlsx"), DEFAULT.withDropColumns(List.of("arm"))))
                .hasMessageContaining("line 2, column 3 (\"visit\") holds \"2024-02-28\"");
        assertThatThrownBy(() -> ViewReader.read(
                        "v", getFixture("visits.xlsx"), DEFAULT.withDropColumns(List.of("arm", "visit"))))
                .hasMessageContaining("line 4, column 5 (\"ratio\") holds \"#DIV/0!\"");
    }

    @Test
    void readsParquetIndexAndLogicalTypes() {
        View range = ViewReader.read(getFixture("range.parquet"));
        View types = ViewReader.read("t", getFixture("types.parquet"), DEFAULT.withDropColumns(List.of("list")));

        assertThat(range.ids()).startsWith("100", "102");
        assertThat(range.values().data).isEqualTo(RNA.values().data);
        assertThat(types.ids()).containsExactly("9007199254740993", "9007199254740995");
        assertThat(types.values().data).isEqualTo(new double[] {-1.25, 4294967295.0, 0.5, 1, Double.NaN, 0, 3, 0});
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cells.h5ad | v | several matrices: \"X\", \"raw\", \"csc\", \"dense\", \"tiled\". Choose one with `layer`",
                "study.xlsx | v | several sheets: \"rna\", \"labels\", \"protein\", \"uncomputed\". Choose one with `sheet`",
                "study.xlsx | uncomputed | cell B1 holds a formula without a computed result",
                "study.h5mu | v | no view \"v\" in this file, only [rna, protein]",
                "types.parquet | v | column \"list\" holds lists or records",
                "objects.npy | v | pickled Python objects, which are never loaded",
                "arrays.npz | v | NumPy .npz archive of \"rna.npy\"",
                "'' | v | directory without the matrix.mtx"
            })
    void refusesWithTheCause(String file, String name, String message) {
        assertThatThrownBy(() -> ViewReader.read(name, getFixture(file)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }
}
