// A release from before scopes closes a link at a name with a slash. It is told the agent's session id instead.
import { scopeOf } from '../../protocol/scopes.js';

/** In the `can` of a greeting. */
export const SCOPES = 'scopes';

/** The fields that hold a name, each with the fields beside it that may hold that agent's id. */
const ID_FIELDS = new Map([
  ['name', ['sessionId', 'id']],
  ['agent', ['sessionId']],
  ['label', ['id']],
  ['from', ['fromId']],
]);

export function withoutScopedNames(frame: unknown): unknown {
  return JSON.parse(JSON.stringify(frame, idForName));
}

function idForName(this: Record<string, unknown>, key: string, value: unknown): unknown {
  if (typeof value !== 'string' || !scopeOf(value)) return value;
  return (
    ID_FIELDS.get(key)
      ?.map((field) => this[field])
      .find((id) => /^s_[a-z0-9]+$/.test(String(id))) ?? value
  );
}

/** A request that such a release would refuse without saying why. */
export function givesScopedName({ name, acceptFrom }: { name?: unknown; acceptFrom?: unknown }): boolean {
  return [name, acceptFrom].flat().some((each) => typeof each === 'string' && scopeOf(each) !== undefined);
}
