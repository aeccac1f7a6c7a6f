package parallax.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class TensorTest {
    private final Dim row = Dim.of("row", List.of("a", "b"));
    private final Dim column = Dim.of("column", 3);
    private final Tensor table = Tensor.of(new double[][] {{1, 2, 3}, {4, 5, 6}}, row, column);

    @Test
    void cellsAreFoundByIndexAndByDimension() {
        assertThat(table.get(1, 0)).isEqualTo(4);
        assertThat(table.at(column, 1).toArray()).containsExactly(2, 5);
        assertThat(table.arranged(Shape.of(column, row)).toArray()).containsExactly(1, 4, 2, 5, 3, 6);
        assertThat(table.at(column, 2).arranged(table.shape()).toArray()).containsExactly(3, 3, 3, 6, 6, 6);
        assertThat(table.toMatrix(Shape.of(row)).get(1, 2)).isEqualTo(6);
        assertThat(table.shape().labelOf(table.find(cell -> cell > 4))).isEqualTo("[b,1]");
    }

    @Test
    void aTensorKeepsItsOwnCopy() {
        double[] values = {1, 2};
        Tensor tensor = Tensor.of(values, row);
        values[0] = 9;
        tensor.toArray()[1] = 9;
        assertThat(tensor)
                .isEqualTo(Tensor.of(new int[] {1, 2}, row))
                .hasSameHashCodeAs(Tensor.of(new int[] {1, 2}, row));
    }

    @Test
    void shapesCombineByName() {
        Shape both = Shape.of(row, column);
        assertThat(Shape.of(column).with(both)).isEqualTo(Shape.of(column, row)).isNotEqualTo(both);
        assertThat(both.without(row)).isEqualTo(both.sharedWith(Shape.of(column, column.twin())));
        assertThat(both.hasSameDims(Shape.of(column, row))).isTrue();
    }

    @Test
    void mismatchesAreRefused() {
        assertThatThrownBy(() -> Shape.of(row, row)).hasMessageContaining("listed twice");
        assertThatThrownBy(() -> Shape.of(row, Dim.of("row", 2))).hasMessageContaining("two sets of labels");
        assertThatThrownBy(() -> Dim.of("row", -1)).hasMessageContaining("size -1");
        assertThatThrownBy(() -> table.arranged(Shape.of(row))).hasMessageContaining("cannot be laid out");
        assertThatThrownBy(() -> table.get(0, 3)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() ->
                        Shape.of(Dim.of("a", 100_000), Dim.of("b", 100_000)).size())
                .hasMessageContaining("10000000000 cells");
    }

    @Property(tries = 100, seed = "1")
    void rearrangingKeepsEachCellAtItsIndices(
            @ForAll @IntRange(max = 3) int sizeA,
            @ForAll @IntRange(max = 3) int sizeB,
            @ForAll @IntRange(max = 3) int sizeC,
            @ForAll Random random) {
        List<Dim> dims = List.of(Dim.of("a", sizeA), Dim.of("b", sizeB), Dim.of("c", sizeC));
        List<Dim> order = new ArrayList<>(dims);
        order.add(Dim.of("new", 2));
        Collections.shuffle(order, random);
        Tensor original = Tensor.generate(Shape.of(dims), cell -> cell);
        Tensor arranged = original.arranged(Shape.of(order));
        assertThat(arranged.size()).isEqualTo(2 * original.size());
        for (int cell = 0; cell < arranged.size(); cell++) {
            int[] index = arranged.shape().indexOf(cell);
            assertThat(arranged.cell(cell))
                    .isEqualTo(original.get(dims.stream()
                            .mapToInt(dim -> index[order.indexOf(dim)])
                            .toArray()));
        }
    }
}
