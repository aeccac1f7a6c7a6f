package parallax.compiler.tile;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import parallax.compiler.loop.Task;
import parallax.compiler.loop.Value;
import parallax.compiler.memory.Memory;
import parallax.tensor.Dim;
import parallax.tensor.Layout;
import parallax.tensor.Shape;

/** Knows which values of a group are in registers, and loads the others on first use. */
final class Operands {
    private final Assembler code;
    private final ConstantTiles constants;
    private final Dim axis;

    /** The values that have one line, which stay in registers from one loop to the next. */
    private final Map<Memory.Address, Integer> invariant = new HashMap<>();

    private final Map<Memory.Address, Integer> loaded = new HashMap<>();
    private final Map<Value, Integer> computed = new HashMap<>();
    private Shape outer = Shape.SCALAR;
    private int offsetRegisterCount;

    Operands(Assembler code, ConstantTiles constants, Dim axis) {
        this.code = code;
        this.constants = constants;
        this.axis = axis;
    }

    void beginLoop(Shape outerDims) {
        outer = outerDims;
        loaded.clear();
        computed.clear();
    }

    int getOffsetRegisterCount() {
        return offsetRegisterCount;
    }

    /** Records that a register holds a task's result, and returns whether later loops can read it there. */
    boolean define(Value result, int register) {
        computed.put(result, register);
        boolean isKept = result.hasAddress() && isInvariant(result);
        if (isKept) {
            invariant.put(result.address(), register);
        }
        return isKept;
    }

    /** Whether a value is the same along the axis, and so needs no register. */
    boolean isScalar(Value value) {
        return !computed.containsKey(value) && value.layout().stride(axis) == 0;
    }

    /** The register that holds the current line of a value. */
    int load(Value value) {
        Integer register = computed.get(value);
        if (register != null) {
            return register;
        }
        boolean isInvariant = isInvariant(value);
        Map<Memory.Address, Integer> known = isInvariant ? invariant : loaded;
        register = known.get(value.address());
        if (register == null) {
            register = emitLoad(value.address(), isInvariant);
            known.put(value.address(), register);
        }
        return isInvariant ? code.markInvariant(register) : register;
    }

    /** The cells of a constant that varies along the axis, by tile and by line of this loop. */
    Optional<double[][][]> findConstantTiles(Value value) {
        return value.hasAddress() ? findConstantTiles(value.address(), outer) : Optional.empty();
    }

    private Optional<double[][][]> findConstantTiles(Memory.Address address, Shape lines) {
        return address.constant() && address.layout().stride(axis) != 0
                ? constants.find(address.layout(), lines, axis)
                : Optional.empty();
    }

    private int emitLoad(Memory.Address address, boolean isInvariant) {
        Optional<double[][][]> tiles = findConstantTiles(address, isInvariant ? Shape.SCALAR : outer);
        int register = code.createRegister(isInvariant, tiles.isEmpty());
        code.emit(
                tiles.isPresent()
                        ? new Moves.SelectConstants(tiles.get(), register)
                        : new Moves.Load(access(getArea(address), address.layout(), List.of()), register),
                isInvariant);
        return register;
    }

    Access access(Value value) {
        return access(value, List.of());
    }

    Access access(Value value, List<Task.Index> indices) {
        return access(getArea(value.address()), value.layout(), indices);
    }

    /** The cells of a layout, moved by those of {@code indices} that are the same along the axis. */
    Access access(Access.Area area, Layout layout, List<Task.Index> indices) {
        List<Access.Shift> shifts = new ArrayList<>();
        for (Task.Index index : indices) {
            if (isScalar(index.position())) {
                shifts.add(new Access.Shift(access(index.position()), index.stride(), index.size()));
            }
        }
        return new Access(area, layout.positions(outer), layout.stride(axis), shifts);
    }

    /** The offset register for those of {@code indices} that vary along the axis, if any do. */
    Optional<Integer> loadOffsets(Layout layout, List<Task.Index> indices) {
        List<Task.Index> varying = new ArrayList<>(indices);
        varying.removeIf(index -> isScalar(index.position()));
        if (varying.isEmpty()) {
            return Optional.empty();
        }
        boolean isInvariant = true;
        boolean isConstant = true;
        for (Task.Index index : varying) {
            isInvariant &= !computed.containsKey(index.position()) && isInvariant(index.position());
            isConstant &= isInvariant
                    && index.isInRange()
                    && index.position().address().constant();
        }
        int result = offsetRegisterCount++;
        code.emit(
                isConstant
                        ? new Moves.SelectOffsets(constants.computeOffsets(varying, layout.stride(axis), axis), result)
                        : createOffsetComputation(varying, layout.stride(axis), result),
                isInvariant);
        return Optional.of(result);
    }

    private Instruction createOffsetComputation(List<Task.Index> indices, int axisStride, int result) {
        int[] positions = new int[indices.size()];
        int[] strides = new int[indices.size()];
        int[] sizes = new int[indices.size()];
        for (int i = 0; i < positions.length; i++) {
            positions[i] = load(indices.get(i).position());
            strides[i] = indices.get(i).stride();
            sizes[i] = indices.get(i).size();
        }
        for (int position : positions) {
            code.use(position);
        }
        return new Moves.ComputeOffsets(axisStride, positions, strides, sizes, result);
    }

    private boolean isInvariant(Value value) {
        return LoopGroup.countLines(value.layout(), outer) == 1;
    }

    private static Access.Area getArea(Memory.Address address) {
        return address.constant() ? Access.Area.CONSTANTS : Access.Area.WORK;
    }
}
