package parallax.numerics.internal;

import java.util.Arrays;

/** Numbers distinct pairs of integers in the order in which they are added. It is an open-addressing hash table, without boxing. */
public final class PairIndex {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private long[] keys = new long[8];
    /** A pair's index plus 1, or 0 for an empty slot. */
    private int[] slots = new int[16];

    private int size;

    public PairIndex() {}

    public int size() {
        return size;
    }

    /** Returns the pair's index, which is the former {@link #size} if the pair is new. */
    public int add(int first, int second) {
        long key = ((long) first << Integer.SIZE) | Integer.toUnsignedLong(second);
        int slot = findSlot(key);
        if (slots[slot] != 0) {
            return slots[slot] - 1;
        }
        keys[size++] = key;
        slots[slot] = size;
        if (size == keys.length) {
            keys = Arrays.copyOf(keys, 2 * size);
            slots = new int[4 * size];
            for (int index = 0; index < size; index++) {
                slots[findSlot(keys[index])] = index + 1;
            }
        }
        return size - 1;
    }

    public int getFirst(int index) {
        return (int) (keys[index] >> Integer.SIZE);
    }

    public int getSecond(int index) {
        return (int) keys[index];
    }

    private int findSlot(long key) {
        int slot = (int) ((key * GOLDEN_RATIO) >>> Long.numberOfLeadingZeros(slots.length - 1L));
        while (slots[slot] != 0 && keys[slots[slot] - 1] != key) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }
}
