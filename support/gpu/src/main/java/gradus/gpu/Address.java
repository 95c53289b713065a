package gradus.gpu;

import jcuda.NativePointerObject;
import jcuda.driver.CUdeviceptr;

/** Converts between JCuda's objects and the plain addresses that kernels and {@code java.lang.foreign} take. */
public final class Address extends NativePointerObject {

    private Address(NativePointerObject object) {
        super(object);
    }

    /** The address in a pointer or handle that the driver has filled in. JCuda shows it only to subclasses. */
    public static long of(NativePointerObject object) {
        return new Address(object).getNativePointer();
    }

    public static CUdeviceptr onDevice(long address) {
        return new CUdeviceptr().withByteOffset(address);
    }
}
