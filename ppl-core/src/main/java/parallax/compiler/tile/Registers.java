package parallax.compiler.tile;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/** Linear-scan register allocation: registers whose live intervals do not overlap share an array. */
final class Registers {
    private final List<Interval> intervals = new ArrayList<>();

    /** A new register, which is live from {@code time} on. One that only points at constants needs no array. */
    int create(int time, boolean needsArray) {
        intervals.add(new Interval(intervals.size(), time, needsArray));
        return intervals.size() - 1;
    }

    void keepUntil(int register, int time) {
        Interval interval = intervals.get(register);
        interval.end = Math.max(interval.end, time);
    }

    /** For each register the index of its array, or -1 if it needs none. */
    int[] allocate() {
        int[] arrays = new int[intervals.size()];
        Arrays.fill(arrays, -1);
        List<Interval> byStart = new ArrayList<>(intervals);
        byStart.removeIf(interval -> !interval.needsArray);
        byStart.sort(Comparator.comparingInt(interval -> interval.start));
        Queue<Interval> live = new PriorityQueue<>(Comparator.comparingInt(interval -> interval.end));
        Deque<Integer> free = new ArrayDeque<>();
        for (Interval interval : byStart) {
            while (!live.isEmpty() && live.element().end < interval.start) {
                free.push(arrays[live.remove().register]);
            }
            arrays[interval.register] = free.isEmpty() ? live.size() : free.pop();
            live.add(interval);
        }
        return arrays;
    }

    private static final class Interval {
        final int register;
        final int start;
        final boolean needsArray;
        int end;

        Interval(int register, int start, boolean needsArray) {
            this.register = register;
            this.start = start;
            this.end = start;
            this.needsArray = needsArray;
        }
    }
}
