/** Gives any JVM the example service's faults and readings: -javaagent:fault-agent.jar. */
public final class FaultAgent {
  public static void premain(String options) throws Exception {
    new Controls(new Faults(), new Requests(), new Readings(application -> {})).serve(0);
  }
}
