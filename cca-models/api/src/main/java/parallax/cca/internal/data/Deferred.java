package parallax.cca.internal.data;

import java.util.function.Supplier;

/** A value that is computed on first use. It then releases what the computation held, such as training rows. */
public final class Deferred<T> {
    private Supplier<T> source;

    public Deferred(Supplier<T> source) {
        this.source = source;
    }

    public synchronized T get() {
        T value = source.get();
        source = () -> value;
        return value;
    }
}
