package parallax.numerics.internal.labels;

import java.util.AbstractList;
import java.util.Collections;
import java.util.List;
import java.util.RandomAccess;
import java.util.Set;
import parallax.BadInputException;

/**
 * Ids that only count the rows of their file, as pandas and R write them. They identify the same samples in another file
 * only if that has the same rows, or kept its index when it was filtered or sorted.
 */
public final class RowIndex extends AbstractList<String> implements RandomAccess {
    private final List<String> ids;

    private RowIndex(List<String> ids) {
        this.ids = List.copyOf(ids);
    }

    /** Returns the ids marked as a row index if they count from 0 or 1, and otherwise unchanged. */
    public static List<String> markIfCounter(List<String> ids) {
        return Labels.isCounter(ids, 0) || Labels.isCounter(ids, 1) ? new RowIndex(ids) : ids;
    }

    /** Refuses a join that would match row numbers with different samples; {@code subject} names both sides. */
    public static void requireJoinable(String subject, List<String> a, List<String> b) {
        if (a.size() == b.size()
                && ((Labels.isCounter(a, 0) && Labels.isCounter(b, 1))
                        || (Labels.isCounter(a, 1) && Labels.isCounter(b, 0)))) {
            throw new BadInputException(
                    subject + " have row numbers as ids, from 0 in one and from 1 in the other, so a join"
                            + " would be off by one row. Give them the same ids, or set `no-ids` for both to pair rows by position.");
        }
        if (conflicts(a, b) || conflicts(b, a)) {
            throw new BadInputException(
                    subject + " cannot be joined by row numbers, because their ids differ: " + Labels.sample(a)
                            + " against " + Labels.sample(b)
                            + ". Give both an id column; or if the row numbers identify the samples, set"
                            + " `ids` for each file that has them.");
        }
    }

    private static boolean conflicts(List<String> ids, List<String> other) {
        if (!(ids instanceof RowIndex) || ids.equals(other)) {
            return false;
        }
        Set<String> own = Set.copyOf(ids);
        return other instanceof RowIndex || (!own.containsAll(other) && !Collections.disjoint(own, other));
    }

    @Override
    public String get(int index) {
        return ids.get(index);
    }

    @Override
    public int size() {
        return ids.size();
    }
}
