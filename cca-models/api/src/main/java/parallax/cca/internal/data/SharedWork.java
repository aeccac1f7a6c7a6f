package parallax.cca.internal.data;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What fits of the same views have worked out, kept for as long as they prepare the views in the same way. */
public final class SharedWork {
    private final Map<Object, Object> results = new HashMap<>();
    private List<Object> preparation = List.of();

    /** Forgets everything if these are not the settings of the last fit. */
    public SharedWork under(List<Object> settings) {
        if (!settings.equals(preparation)) {
            results.clear();
            preparation = settings;
        }
        return this;
    }

    public <T> T get(Class<T> type, Supplier<T> work) {
        Object result = results.get(type);
        if (result == null) {
            result = work.get();
            results.put(type, result);
        }
        return type.cast(result);
    }
}
