import { HUMAN, NEXUS } from './names.js';

/** `agent` is one that Nexus launched, and `program` one that joined with `nexus register`. */
export type PrincipalKind = 'person' | 'agent' | 'program' | 'nexus';

/** Who is acting. `id` is a session id, `human` or `nexus`. */
export interface Principal {
  kind: PrincipalKind;
  id: string;
  label: string;
  /** The person acts through the web page, which may make only the requests whose rule names `web`. */
  via?: 'web';
}

/** What a rule goes by. */
export type CallerKind = PrincipalKind | 'web' | 'unknown';

export const THE_PERSON: Principal = { kind: 'person', id: HUMAN, label: HUMAN };
export const THE_PAGE: Principal = { ...THE_PERSON, via: 'web' };
export const NEXUS_ITSELF: Principal = { kind: 'nexus', id: NEXUS, label: NEXUS };

export function principalOfAgent(agent: { sessionId: string; name: string | null; registered: boolean }): Principal {
  return { kind: agent.registered ? 'program' : 'agent', id: agent.sessionId, label: agent.name ?? agent.sessionId };
}

/** A launched agent or a registered program: those whom the user's settings restrain. */
export function isMember({ kind }: Principal): boolean {
  return kind === 'agent' || kind === 'program';
}

/** The variables that mark a process as an agent's. A vendor may strip the token and leave the others. */
export const IDENTITY_VARIABLES = ['NEXUS_TOKEN', 'NEXUS_SESSION_ID', 'NEXUS_RUNTIME'] as const;
