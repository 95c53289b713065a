package gradus.gpu;

/** CUDA's {@code dim3}: the size of a grid or of a block, or a place in one. */
public record Dim3(int x, int y, int z) {

    public static Dim3 of(int x) {
        return new Dim3(x, 1, 1);
    }

    public long count() {
        return (long) x * y * z;
    }

    /** The place with this number, where x runs fastest. */
    public Dim3 placeOf(long number) {
        return new Dim3((int) (number % x), (int) (number / x % y), (int) (number / x / y));
    }
}
