import type { Nexus } from '../../client/nexus.js';
import type { Machine } from '../../protocol/machine.js';
import { span } from '../../text/durations.js';
import { count, oneLine } from '../../text/strings.js';
import type { Finding } from '../../ui/findings.js';
import { linkFacts } from '../../ui/machines.js';
import { error, ok, warning } from './finding.js';

export async function checkMachines(nexus: Nexus): Promise<Finding[]> {
  return (await nexus.machines()).map(checkLink);
}

/** A link that is down comes back by itself, unless its dialling has stopped or cannot begin. */
function checkLink(machine: Machine): Finding {
  const { name, state, problem, lastContact, heldMail, direction, via } = machine;
  const check = `machine ${name}`;
  const advice = problem && oneLine(problem.message);
  if (state === 'up') {
    const message = `Its link is up: ${linkFacts(machine)}.`;
    return advice ? warning(check, message, advice) : ok(check, message);
  }
  const age = lastContact ? `, and it was last heard from ${span(Date.now() - Date.parse(lastContact))} ago` : '';
  const message = `Its link is ${state}${age}.${heldMail > 0 ? ` Held for it: ${count(heldMail, 'message')}.` : ''}`;
  const fix =
    direction === 'out'
      ? `Run "nexus machine connect ${name}".`
      : `Run "nexus doctor" on ${via ?? name}, which makes the link.`;
  return (state === 'stopped' || problem?.code === 'no_program' ? error : warning)(check, message, advice ?? fix);
}
