package gradus.grading.mpj;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The part of MPJ Express that a submission may use. It is listed here, so that a rubric can be read without MPJ. */
public final class MpjApi {
    /** Allowed whole. */
    private static final List<String> OPEN = qualified(
            "mpi.",
            "Comm Intracomm Intercomm Cartcomm Graphcomm CartParms GraphParms ShiftParms Group Request Prequest Status Op"
                    + " User_function MPIException");

    /** Not Init and Finalize, which the grader calls; and not OBJECT, whose deserialisation can run other code. */
    private static final List<String> OF_MPI = qualified(
            "mpi.MPI.",
            "COMM_WORLD COMM_SELF COMM_NULL GROUP_EMPTY REQUEST_NULL ANY_SOURCE ANY_TAG PROC_NULL UNDEFINED BYTE CHAR"
                    + " SHORT BOOLEAN INT LONG FLOAT DOUBLE SHORT2 INT2 LONG2 FLOAT2 DOUBLE2 MAX MIN SUM PROD LAND BAND LOR BOR"
                    + " LXOR BXOR MAXLOC MINLOC BSEND_OVERHEAD Buffer_attach Buffer_detach Wtime Wtick Initialized Get_processor_name");

    private static final List<String> OF_DATATYPE =
            qualified("mpi.Datatype.", "Contiguous Vector Hvector Indexed Hindexed Struct Commit Size Extent Lb Ub");

    static final List<String> POINT_TO_POINT =
            qualified("", "Send Ssend Bsend Rsend Isend Issend Ibsend Irsend Recv Irecv Sendrecv Sendrecv_replace");

    /** The collectives whose last argument is the root. */
    static final List<String> ROOTED = qualified("", "Bcast Gather Gatherv Scatter Scatterv Reduce");

    static final List<String> COLLECTIVES = Stream.concat(
                    ROOTED.stream(),
                    qualified(
                            "",
                            "Barrier Allgather Allgatherv Alltoall Alltoallv Allreduce Reduce_scatter Scan Split Create Create_cart")
                            .stream())
            .toList();

    private static final List<String> POLLS = qualified("", "Iprobe Test Testany Testall Testsome");

    /** The calls on a communicator that the grader watches. */
    public static final List<String> CALLS = Stream.of(POINT_TO_POINT, List.of("Probe", "Iprobe"), COLLECTIVES)
            .flatMap(List::stream)
            .toList();

    static final List<String> CLASSES =
            Stream.concat(OPEN.stream(), Stream.of("mpi.MPI", "mpi.Datatype")).toList();
    static final List<String> ALLOWED =
            Stream.of(OPEN, OF_MPI, OF_DATATYPE).flatMap(List::stream).toList();

    private MpjApi() {}

    /** Whether a technique item may name this. */
    static boolean has(String api) {
        String name = api.substring(api.lastIndexOf('.') + 1);
        return ALLOWED.contains(api) || (CALLS.contains(name) && api.equals(declared("mpi.Comm." + name)));
    }

    /** A call under the class that declares it, as in mpi.Comm.Send, whichever communicator it is made on. */
    static String declared(String api) {
        String name = api.substring(api.lastIndexOf('.') + 1);
        if (!api.matches("mpi\\.\\w*[Cc]omm\\.\\w+") || !CALLS.contains(name)) {
            return api;
        }
        return (COLLECTIVES.contains(name) ? "mpi.Intracomm." : "mpi.Comm.") + name;
    }

    /** Whether it asks for a message, and returns at once. */
    static boolean polls(String call) {
        return POLLS.contains(call);
    }

    static boolean sends(String call) {
        return call.matches("\\w*[Ss]end.*");
    }

    static boolean receives(String call) {
        return call.matches("\\w*[Rr]ecv.*");
    }

    private static List<String> qualified(String prefix, String names) {
        return Arrays.stream(names.split(" ", -1)).map(name -> prefix + name).toList();
    }
}
