package parallax.compiler.schedule;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import parallax.compiler.loop.CompilerMode;
import parallax.compiler.loop.Step;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;
import parallax.compiler.memory.Memory;
import parallax.tensor.Shape;

/**
 * Orders tasks and fuses them into loops. It always runs the smallest ready loop next, so that by the time a large loop
 * runs, as much as possible is ready to join it.
 */
final class Scheduler {
    /** Keeps a loop's method well under the 8,000 bytes above which HotSpot does not compile. */
    static final int MAX_TASKS_PER_LOOP = 64;

    private final Queue<Job> readyNonLoopJobs = new ArrayDeque<>();
    private final Map<Shape, Domain> domains = new HashMap<>();
    private final NavigableSet<Domain> readyDomains = new TreeSet<>();
    private final List<List<Job>> groups = new ArrayList<>();

    private Scheduler() {}

    /** The steps that carry out the tasks, which come in an order that respects their dependencies. */
    static List<Step> schedule(List<Task> tasks, Memory memory, CompilerMode mode) {
        Scheduler scheduler = new Scheduler();
        scheduler.link(tasks);
        scheduler.group();
        scheduler.postponeLoops();
        if (mode != CompilerMode.IN_ORDER) {
            scheduler.postponeTasks();
        }
        return scheduler.steps(memory);
    }

    private void link(List<Task> tasks) {
        IdentityHashMap<Task, Job> jobs = new IdentityHashMap<>();
        for (Task task : tasks) {
            Job job = new Job(task, jobs.size(), task instanceof Task.InLoop inLoop ? domainOf(inLoop) : null);
            jobs.put(task, job);
            for (Value read : task.reads()) {
                for (Task producer : read.producers()) {
                    Job earlier = Objects.requireNonNull(jobs.get(producer));
                    if (read.fusesWith(task)) {
                        earlier.mayShareLoop.add(job);
                        job.fusibleInputs.add(earlier);
                    } else {
                        earlier.mustFollow.add(job);
                    }
                    job.pendingCount++;
                }
            }
            if (job.pendingCount == 0) {
                markReady(job);
            }
        }
    }

    private Domain domainOf(Task.InLoop task) {
        return domains.computeIfAbsent(Memory.ordered(task.domain()), shape -> new Domain(shape, domains.size()));
    }

    private void group() {
        while (!readyNonLoopJobs.isEmpty() || !readyDomains.isEmpty()) {
            List<Job> group =
                    readyNonLoopJobs.isEmpty() ? fillLoop(readyDomains.first()) : List.of(readyNonLoopJobs.remove());
            for (Job job : group) {
                job.position = groups.size();
                release(job.mustFollow);
            }
            groups.add(group);
        }
    }

    private List<Job> fillLoop(Domain domain) {
        List<Job> loop = new ArrayList<>();
        while (!domain.ready.isEmpty() && loop.size() < MAX_TASKS_PER_LOOP) {
            Job job = domain.ready.remove();
            loop.add(job);
            release(job.mayShareLoop);
        }
        if (domain.ready.isEmpty()) {
            readyDomains.remove(domain);
        }
        return loop;
    }

    private void release(List<Job> consumers) {
        for (Job consumer : consumers) {
            if (--consumer.pendingCount == 0) {
                markReady(consumer);
            }
        }
    }

    private void markReady(Job job) {
        if (job.domain == null) {
            readyNonLoopJobs.add(job);
        } else {
            job.domain.ready.add(job);
            readyDomains.add(job.domain);
        }
    }

    /** Merges a loop into the next one over its domain, if nothing in between needs its results. */
    private void postponeLoops() {
        IdentityHashMap<Domain, Integer> latest = new IdentityHashMap<>();
        for (int position = 0; position < groups.size(); position++) {
            Domain domain = groups.get(position).get(0).domain;
            Integer earlier = domain == null ? null : latest.put(domain, position);
            if (earlier != null && canPostpone(earlier, position)) {
                for (Job job : groups.get(earlier)) {
                    job.position = position;
                }
                groups.get(position).addAll(0, groups.set(earlier, List.of()));
            }
        }
    }

    private boolean canPostpone(int from, int until) {
        boolean allowed = groups.get(from).size() + groups.get(until).size() <= MAX_TASKS_PER_LOOP;
        for (Job job : groups.get(from)) {
            for (Job consumer : job.mustFollow) {
                allowed &= consumer.position > until;
            }
            for (Job consumer : job.mayShareLoop) {
                allowed &= consumer.position == from || consumer.position >= until;
            }
        }
        return allowed;
    }

    /**
     * Moves a function into the one later loop that uses it, unless more values must then be stored. The factors of a gradient
     * are ready in the forward pass, and would otherwise all go through memory.
     */
    private void postponeTasks() {
        for (int position = groups.size() - 1; position >= 0; position--) {
            List<Job> group = groups.get(position);
            for (int index = group.size() - 1; index >= 0; index--) {
                Job job = group.get(index);
                int target = job.findOnlyConsumerPosition();
                if (job.task instanceof Task.Apply
                        && target > position
                        && groups.get(target).size() < MAX_TASKS_PER_LOOP
                        && job.countInputsInRegisters() <= 1) {
                    groups.get(target).add(0, group.remove(index));
                    job.position = target;
                }
            }
        }
    }

    private List<Step> steps(Memory memory) {
        List<Step> steps = new ArrayList<>();
        for (List<Job> group : groups) {
            List<Task.InLoop> loop = new ArrayList<>();
            for (Job job : group) {
                if (job.isReadLater()) {
                    job.task.result().stored(memory);
                }
                if (job.task instanceof Task.InLoop inLoop) {
                    loop.add(inLoop);
                } else {
                    steps.add((Step) job.task);
                }
            }
            if (!loop.isEmpty()) {
                steps.add(new Step.Loop(Memory.ordered(loop.get(0).domain()), loop));
            }
        }
        return steps;
    }

    /** A task, with its dependencies and its position in the schedule. */
    private static final class Job implements Comparable<Job> {
        final Task task;
        final int rank;
        final @Nullable Domain domain;
        final List<Job> mayShareLoop = new ArrayList<>();
        final List<Job> mustFollow = new ArrayList<>();
        final List<Job> fusibleInputs = new ArrayList<>();
        int pendingCount;
        int position;

        Job(Task task, int rank, @Nullable Domain domain) {
            this.task = task;
            this.rank = rank;
            this.domain = domain;
        }

        /** The loop that holds all consumers and could hold this task too, or -1. */
        int findOnlyConsumerPosition() {
            int found = mustFollow.isEmpty() && !mayShareLoop.isEmpty() ? mayShareLoop.get(0).position : -1;
            for (Job consumer : mayShareLoop) {
                found = consumer.position == found ? found : -1;
            }
            return found;
        }

        int countInputsInRegisters() {
            int count = 0;
            for (Job input : new HashSet<>(fusibleInputs)) {
                count += input.isReadLater() ? 0 : 1;
            }
            return count;
        }

        boolean isReadLater() {
            for (Job consumer : mayShareLoop) {
                if (consumer.position != position) {
                    return true;
                }
            }
            return !mustFollow.isEmpty();
        }

        @Override
        public int compareTo(Job other) {
            return Integer.compare(rank, other.rank);
        }
    }

    /** The tasks that are ready to run over one set of dimensions. */
    private static final class Domain implements Comparable<Domain> {
        final double cells;

        final int rank;
        final Queue<Job> ready = new PriorityQueue<>();

        Domain(Shape shape, int rank) {
            this.cells = shape.cells();

            this.rank = rank;
        }

        @Override
        public int compareTo(Domain other) {
            return cells == other.cells ? Integer.compare(rank, other.rank) : Double.compare(cells, other.cells);
        }
    }
}
