package parallax.numerics.internal.statistics;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GroupingTest {
    @Test
    void groupsRowsByPatternInOrderOfFirstAppearance() {
        String[] rows = {"x.x", "xxx", "x.x", "...", "xxx", "x.x"};
        assertThat(Grouping.groupByKey(rows.length, row -> Grouping.findPattern(3, j -> rows[row].charAt(j) == 'x')))
                .containsExactly(new int[] {0, 2, 5}, new int[] {1, 4}, new int[] {3});
        assertThat(Grouping.findFirstEqual(rows.length, row -> rows[row])).containsExactly(0, 1, 0, 3, 1, 0);
        assertThat(Grouping.groupByKey(0, row -> row)).isEmpty();
    }
}
