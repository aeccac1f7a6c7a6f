package parallax.inference.internal;

import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import parallax.inference.InitStrategy;
import parallax.rewrite.Rewrite;
import parallax.tensor.Tensor;

/**
 * The immutable, checked settings of an engine, so that each of its setters is one line:
 *
 * <pre>{@code
 * public Svi numSteps(int steps) {
 *     return new Svi(settings.with(NUM_STEPS, steps));
 * }
 * }</pre>
 */
public final class Settings {
    private final Map<Setting<?>, Object> values;

    private Settings(Map<Setting<?>, Object> values) {
        this.values = values;
    }

    /** Seed 0, the default initialisation, and these rewrites. */
    public static Settings taking(Rewrite... rewrites) {
        return new Settings(Map.of(
                        Setting.SEED, 0L, Setting.INIT_STRATEGY, InitStrategy.pilot(), Setting.REWRITES, Set.of()))
                .switching(true, rewrites);
    }

    /** These settings with one changed or added. */
    public <T> Settings with(Setting<T> setting, T value) {
        Map<Setting<?>, Object> changed = new HashMap<>(values);
        changed.put(setting, Objects.requireNonNull(setting.checked(value)));
        return new Settings(changed);
    }

    /** These settings with some rewrites switched on or off. */
    public Settings switching(boolean on, Rewrite... rewrites) {
        Set<Rewrite> changed = EnumSet.noneOf(Rewrite.class);
        changed.addAll(get(Setting.REWRITES));
        changed.removeAll(List.of(rewrites));
        changed.addAll(on ? List.of(rewrites) : List.of());
        return with(Setting.REWRITES, Collections.unmodifiableSet(changed));
    }

    /** These settings with initial values for the named sites. */
    public Settings withInitialValues(Map<String, Tensor> initialValues) {
        return with(Setting.INIT_STRATEGY, get(Setting.INIT_STRATEGY).withValues(initialValues));
    }

    /** The value of a setting that was given one. */
    @SuppressWarnings("unchecked") // A value has the type of its key.
    public <T> T get(Setting<T> setting) {
        return (T) Objects.requireNonNull(values.get(setting), setting.name());
    }

    /** The settings by name, for a run's record: numbers and flags as they are, and anything else in words. */
    public Map<String, Object> byName() {
        Map<String, Object> byName = new TreeMap<>();
        values.forEach((setting, value) -> byName.put(
                setting.name(), value instanceof Number || value instanceof Boolean ? value : value.toString()));
        byName.remove(Setting.INIT_STRATEGY.name(), InitStrategy.pilot().toString());
        return Collections.unmodifiableMap(byName);
    }

    /** As {@link #byName}, less the thread count, which changes no result, and the rewrites, which the explanation has. */
    public Map<String, Object> describeChains() {
        Map<String, Object> byName = new TreeMap<>(byName());
        byName.keySet().removeAll(Set.of(Setting.THREADS.name(), Setting.REWRITES.name()));
        return byName;
    }
}
