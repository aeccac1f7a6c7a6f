package parallax.compiler.bytecode;

import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.compiler.loop.Step;
import parallax.compiler.loop.Value;
import parallax.compiler.loop.VectorKernel;

/**
 * Loads generated classes into LRU caches, so that a model fitted again, also to other data of the same
 * shape, runs on code that the JIT has already compiled. An evicted class is unloaded once no program uses it.
 */
public final class RoutineLoader {
    private static final int MAX_ROUTINES = 128;

    /** A model has dozens of these small classes, which do not depend on the size of its data. */
    private static final int MAX_VECTOR_ROUTINES = 512;

    /** Keeps a class far from the JVM's limit on constants, of which each method takes three. */
    private static final int STEPS_PER_CLASS = 2000;

    private static final Map<GeneratedClass.Definition, Object> ROUTINES = new LinkedHashMap<>(16, 0.75f, true);
    private static final Map<GeneratedClass.Definition, Object> VECTOR_ROUTINES = new LinkedHashMap<>(16, 0.75f, true);

    private RoutineLoader() {}

    public static List<GeneratedClass.Definition> write(List<Step> steps) {
        List<GeneratedClass.Definition> definitions = new ArrayList<>();
        Set<Value> cleared = new HashSet<>();
        for (int start = 0; start < steps.size(); start += STEPS_PER_CLASS) {
            List<Step> part = steps.subList(start, Math.min(steps.size(), start + STEPS_PER_CLASS));
            definitions.add(new ClassBuilder(cleared).build(part));
        }
        return definitions;
    }

    public static Routine load(GeneratedClass.Definition definition) {
        return (Routine) getInstance(definition, ROUTINES, MAX_ROUTINES);
    }

    public static VectorRoutine load(VectorKernel kernel) {
        return (VectorRoutine)
                getInstance(new VectorKernelWriter().write(kernel), VECTOR_ROUTINES, MAX_VECTOR_ROUTINES);
    }

    private static synchronized Object getInstance(
            GeneratedClass.Definition definition, Map<GeneratedClass.Definition, Object> cache, int capacity) {
        Object routine = cache.computeIfAbsent(definition, RoutineLoader::define);
        if (cache.size() > capacity) {
            cache.remove(cache.keySet().iterator().next());
        }
        return routine;
    }

    @SuppressWarnings("ByteBufferBackingArray") // A definition wraps one whole array.
    private static Object define(GeneratedClass.Definition definition) {
        try {
            Class<?> generated = MethodHandles.lookup()
                    .defineHiddenClassWithClassData(definition.bytes().array(), definition.functions(), true)
                    .lookupClass();
            return generated.getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Generated code could not be loaded.", e);
        }
    }

    /** Called by a generated class as it fills its static fields. */
    static Object function(MethodHandles.Lookup generated, int fieldIndex) throws IllegalAccessException {
        return MethodHandles.classDataAt(generated, ConstantDescs.DEFAULT_NAME, Object.class, fieldIndex);
    }
}
