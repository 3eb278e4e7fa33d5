import type { JsonObject } from './agent.js';

/** An agent, as far as a backend needs to know it. */
export interface AgentPlace {
  home: string;
  sessionId: string;
  /** Its name, or its session id while it has none. */
  label: string;
  /** As its backend describes it. */
  place: JsonObject;
}

/** A running agent, with the runtime whose sockets a viewer may dial. */
export interface RunningPlace extends AgentPlace {
  runtimeId: string;
}
