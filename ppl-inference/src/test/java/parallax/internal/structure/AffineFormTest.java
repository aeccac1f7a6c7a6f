package parallax.internal.structure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;
import static parallax.rewrite.Fixtures.noise;

import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.LinearAlgebra;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

class AffineFormTest {
    private static final Dim ROW = Dim.of("row", 4);
    private static final Dim ENTRY = Dim.of("entry", 3);
    private static final Dim COLUMN = Dim.of("column", 2);
    private static final Expr X = Expr.variable("x", Shape.of(ROW, ENTRY));

    @Test
    void coefficientsAndOffsetReproduceTheValue() {
        Random random = new Random(1);
        Expr lower = LinearAlgebra.cholesky(LinearAlgebra.identity(ENTRY).plus(0.5), ENTRY);
        Expr deep = X;
        for (int depth = 0; depth < 3000; depth++) {
            deep = deep.plus(X).dividedBy(2);
        }
        List<Expr> values = List.of(
                X,
                noise(random, ROW),
                X.dot(noise(random, COLUMN, ENTRY), ENTRY).plus(noise(random, ROW)),
                noise(random, ENTRY)
                        .minus(X.times(noise(random, ROW)))
                        .dividedBy(3)
                        .sum(ENTRY),
                X.plus(1).take(ENTRY, Expr.of(new int[] {2, 0}, COLUMN)).onlyWhere(Expr.index(COLUMN)),
                X.minus(2).sumByGroup(COLUMN, Expr.of(new int[] {1, 0, 1}, ENTRY)),
                LinearAlgebra.solveLower(lower, X.plus(X.at(ENTRY, 1)).plus(1), ENTRY),
                deep);
        Dim basis = Dim.of("basis", ENTRY.size());
        Expr point = noise(random, ROW, ENTRY);
        for (Expr value : values) {
            AffineForm form = AffineForm.of(value, X);
            assertThat(form.terms()).isSubsetOf(X);
            Expr actual = form.computeCoefficients(ROW, basis)
                    .dot(point.take(ENTRY, Indexing.ramp(0, 1, basis)), basis)
                    .plus(form.computeOffset(ROW));
            assertThat(actual.value().arranged(value.shape()).toArray())
                    .containsExactly(
                            Graphs.substitute(value, Map.of(X, point)).value().toArray(), within(1e-12));
        }
    }

    @Test
    void nonlinearOperationsAreTerms() {
        for (Expr term : List.of(
                X.times(X),
                X.exp(),
                Expr.of(2).dividedBy(X),
                X.max(ENTRY),
                Expr.index(COLUMN).take(COLUMN, X))) {
            assertThat(AffineForm.of(term.times(2).plus(X), X).terms()).containsExactlyInAnyOrder(term, X);
        }
    }

    @Test
    void onlyScaledAndShiftedCellsAreCellwise() {
        assertThat(List.of(X, X.at(ROW, 1).complement().dividedBy(2)))
                .allMatch(value -> AffineForm.of(value, X).isCellwise());
        assertThat(List.of(X.sum(ROW), X.minus(X.at(ROW, 0))))
                .noneMatch(value -> AffineForm.of(value, X).isCellwise());
    }

    @Test
    void summandsHaveTheirScalarCoefficients() {
        Expr product = X.times(Expr.index(ROW));
        assertThat(AffineForm.findSummands(product.minus(X.at(ROW, 0).times(3)).dividedBy(2)))
                .containsExactly(entry(product, 0.5), entry(X, -1.5));
    }
}
