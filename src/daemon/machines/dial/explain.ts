// The one place where a failed dial becomes a cause and a next step.
import { quote } from 'shell-quote';
import type { LinkFault, Route } from '../../../protocol/machine.js';
import { oneLine } from '../../../text/strings.js';
import { LinkError } from '../carrier.js';
import type { Answer } from './answers.js';
import { isSsh, prefixOf } from './command.js';
import { OLDEST_NODE } from './script.js';

const QUOTED_LENGTH = 300;

export interface Target {
  name: string;
  route: Route;
}

/** What ssh and its like say before a login, the most telling first. */
const SIGNS: [LinkFault, RegExp][] = [
  ['changed_host_key', /Host key for .* has changed|REMOTE HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/],
  ['unknown_host_key', /Host key verification failed/],
  ['refused_login', /Permission denied \(|Too many authentication failures|a (terminal|password) is required/],
  // A resolver that cannot be reached says nothing of the name.
  ['no_answer', /Temporary failure in name resolution/],
  ['unknown_destination', /Could not resolve hostname|(hostname|username) contains invalid characters/],
  ['unknown_destination', /no such container|no container with name|pods? ".*" not found/i],
  ['no_program', /Bad configuration option|Can't open user config file|Bad owner or permissions|^usage: ssh/],
  ['no_answer', /connect to host|timed out|No route to host|Network is unreachable|Connection refused/i],
  ['no_answer', /container state improper|[Cc]ontainer .* is not running/],
];

/** Far text is kept short, and cannot drive a terminal. */
export function quoted(text: string): string {
  return oneLine(text).slice(0, QUOTED_LENGTH);
}

/** A machine is added only once it has been reached. */
function again({ name, route }: Target): string {
  return route.found ? `"nexus machine connect ${name}"` : 'this again';
}

function byHand({ route }: Target): string {
  return `"${quote(prefixOf(route))} true"`;
}

/** The command ended with no last answer. */
export function explainEnd(target: Target, said: string, { loggedIn }: { loggedIn: boolean }): LinkError {
  const { name, route } = target;
  const lines = said.split(/[\r\n]+/).filter((line) => line.trim());
  const [fault = 'closed', sign] = (!loggedIn && SIGNS.find(([, sign]) => lines.some((line) => sign.test(line)))) || [];
  const line = quoted(lines.findLast((each) => sign?.test(each)) ?? lines.slice(-3).join(' ')).replace(/\.$/, '');
  const words = line ? ` (${line})` : '';
  const atTerminal = `run ${again(target)} in a terminal`;
  const offending = /Offending \S+ key in (.+)/.exec(said)?.[1];
  const messages: Partial<Record<LinkFault, string>> = {
    changed_host_key: `The host key of ${name} has changed, so this may not be the same machine. If you know why, remove the old key${offending ? ` (${quoted(offending)})` : ''} with "ssh-keygen -R", then ${atTerminal}.`,
    unknown_host_key: `ssh does not know the host key of ${name}. To check and accept it, ${atTerminal}.`,
    refused_login: `${name} refused the login${words}. ${isSsh(route) ? 'Load your key with "ssh-add", or put it there with "ssh-copy-id". Then, or to' : 'To'} give a password, ${atTerminal}.`,
    unknown_destination: `The destination of ${name} is not known${words}. Check its spelling, and that ${byHand(target)} works.`,
    no_program: `ssh cannot run as it is set up${words}. Fix that, until ${byHand(target)} works.`,
    no_answer: `${name} does not answer${words}. Check that it is on, and that ${byHand(target)} works.`,
  };
  const closed = loggedIn
    ? `The connection to ${name} closed after the login, before Nexus had started there${words}. Try again, or run "nexus doctor" there.`
    : `The connection to ${name} closed before a shell had started there${words}. Check that ${byHand(target)} works${isSsh(route) ? '' : ', and that the command passes its input on, as with -i'}.`;
  return new LinkError(fault, messages[fault] ?? closed);
}

/** The script or the far process said why it cannot go on. */
export function explainAnswer(target: Target, { word, detail }: Answer): LinkError {
  const { name } = target;
  const said = quoted(detail);
  const install = `run ${again(target)} with --install to copy this one`;
  switch (word) {
    case 'no_node':
      return new LinkError(
        word,
        `${name} has ${said ? `only Node ${said}` : 'no Node'} on the PATH of its login shell. Install Node ${OLDEST_NODE} or later there.`,
      );
    case 'no_nexus':
      return new LinkError(
        word,
        `${name} has no Nexus on the PATH of its login shell. Install it there, or ${install}.`,
      );
    case 'too_old':
      return new LinkError(
        word,
        `The Nexus on ${name} (${said.split(' ')[0]}) is too old to link. Upgrade it there, or ${install}.`,
      );
    case 'far_disk':
      return new LinkError(word, `Nexus cannot write on ${name}: ${said}`);
    case 'far_daemon':
      return new LinkError(word, `Nexus failed on ${name}: ${said} Run "nexus doctor" there.`);
    case 'terminal':
      return new LinkError(
        'no_program',
        `The command for ${name} makes a terminal, which would garble the link. Add the machine without -t in its command.`,
      );
    default:
      return new LinkError('misbehaved', `${name} gave an answer that this Nexus cannot read. Upgrade Nexus on both.`);
  }
}

export function explainSilence(target: Target, seconds: number, { loggedIn }: { loggedIn: boolean }): LinkError {
  const message = loggedIn
    ? `${target.name} took the login, but then said nothing for ${seconds} s. Check the network, and run "nexus doctor" there.`
    : `${target.name} has not answered in ${seconds} s. Check that it is on, and that ${byHand(target)} ends without waiting for input.`;
  return new LinkError('no_answer', message);
}

export function explainFlood(target: Target): LinkError {
  return new LinkError(
    'misbehaved',
    `${target.name} keeps printing in place of an answer. Check its start-up files, until ${byHand(target)} prints little.`,
  );
}

export function explainNoProgram({ name, route }: Target): LinkError {
  const next = isSsh(route) ? 'Install the OpenSSH client' : 'Install it';
  return new LinkError(
    'no_program',
    `${name} is reached by the program ${JSON.stringify(prefixOf(route)[0])}, which cannot be run here. ${next}, or check your PATH.`,
  );
}
