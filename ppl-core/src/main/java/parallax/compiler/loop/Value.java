package parallax.compiler.loop;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import parallax.compiler.memory.Memory;
import parallax.tensor.Layout;
import parallax.tensor.Shape;

/** A value in a plan. One that is computed cell by cell stays in a register, unless a later loop needs it. */
public final class Value {
    private final Shape shape;
    private final List<Task> producers;
    private final boolean cellByCell;
    private Memory.@Nullable Address address;

    private Value(Shape shape, List<Task> producers, Memory.@Nullable Address address) {
        this.shape = shape;
        this.producers = producers;
        this.cellByCell = address == null;
        this.address = address;
    }

    public static Value inRegister(Shape shape) {
        return new Value(shape, new ArrayList<>(), null);
    }

    public static Value at(Memory.Address address, Shape shape) {
        return new Value(shape, new ArrayList<>(), address);
    }

    /** The same memory, read in another way. */
    public Value viewedAs(Layout layout, Shape viewShape) {
        return new Value(viewShape, producers, new Memory.Address(address().constant(), layout));
    }

    /** This value as read from memory, for which it is assigned an address if it has none. */
    public Value stored(Memory memory) {
        if (address == null) {
            address = memory.reserve(Memory.ordered(shape));
        }
        return cellByCell ? viewedAs(address.layout(), shape) : this;
    }

    /** Whether a task can use this value in the same loop that computes it. */
    public boolean fusesWith(Task consumer) {
        return cellByCell
                && consumer instanceof Task.InLoop inLoop
                && inLoop.domain().hasSameDims(shape);
    }

    public boolean hasAddress() {
        return address != null;
    }

    public Memory.Address address() {
        return Objects.requireNonNull(address);
    }

    public Layout layout() {
        return address().layout();
    }

    public Shape shape() {
        return shape;
    }

    /** The tasks that must finish before the value is whole. Views share this list. */
    public List<Task> producers() {
        return producers;
    }
}
