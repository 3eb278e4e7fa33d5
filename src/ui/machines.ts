import { quote } from 'shell-quote';
import type { Machine } from '../protocol/machine.js';
import { span } from '../text/durations.js';
import type { Paint } from '../text/paint.js';
import { count, oneLine } from '../text/strings.js';
import { table } from './table.js';

const COLOURS = { up: 'green', down: 'yellow', stopped: 'red' } as const;

export function machinesTable(machines: Machine[], paint: Paint): string {
  if (machines.length === 0) return 'No machines yet. Link one with: nexus machine add NAME';
  const heading = ['NAME', 'STATE', 'ROUND TRIP', 'VERSION', 'AGENTS', 'HELD MAIL', 'ROUTE'];
  const rows = machines.map((machine) => [
    machine.name,
    paint(COLOURS[machine.state], machine.state) + silence(machine),
    roundTrip(machine) ?? '-',
    oneLine(machine.version ?? '-'),
    String(machine.agents),
    String(machine.heldMail),
    routeText(machine),
  ]);
  const problems = machines.flatMap(({ name, problem }) =>
    problem ? [`\n${paint('bold', name)}: ${oneLine(problem.message)}`] : [],
  );
  return [table([heading.map((title) => paint('dim', title)), ...rows]), ...problems].join('\n');
}

export function machineLine(machine: Machine, paint: Paint): string {
  const { name, state, problem } = machine;
  const facts = state === 'up' ? `: ${linkFacts(machine)}` : '';
  return `${name} is ${paint(COLOURS[state], state)}${facts}.${problem ? ` ${oneLine(problem.message)}` : ''}`;
}

export function addedLines(machine: Machine, paint: Paint): string {
  return `${machineLine(machine, paint)}
Its agents know this machine as ${machine.knownAs}. Start one with: nexus launch --on ${machine.name} HARNESS
Give it a task with: nexus task add --on ${machine.name} "TEXT"`;
}

export function linkFacts(machine: Machine): string {
  const { version, agents } = machine;
  const trip = roundTrip(machine);
  const facts = [version && `Nexus ${oneLine(version)}`, trip && `round trip ${trip}`, count(agents, 'agent')];
  return facts.filter(Boolean).join(', ');
}

function roundTrip({ state, roundTripMs }: Machine): string | undefined {
  if (state !== 'up' || roundTripMs === null) return undefined;
  return `${roundTripMs.toFixed(roundTripMs < 10 ? 1 : 0)} ms`;
}

function silence({ lastContact }: Machine): string {
  return lastContact ? ` for ${span(Date.now() - Date.parse(lastContact))}` : '';
}

function routeText({ direction, via, destination, command }: Machine): string {
  if (direction === 'out') return oneLine(command ? quote(command) : `ssh ${destination}`);
  return direction === 'in' ? 'it connects to this machine' : `through ${via}`;
}
