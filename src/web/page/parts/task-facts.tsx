// What is said of a task, on its card and on its own screen.
import type { JSX } from 'preact';
import { needsPerson, type Task, type TaskCheck } from '../../../protocol/task.js';
import { visible } from '../../../text/strings.js';
import { someOf } from '../../../text/words.js';
import { act } from '../state/actions.js';
import { Icon } from './bits.js';
import { ActionButton } from './button.js';

const CHECKS: Record<TaskCheck['state'], Mark> = {
  running: { text: 'The check is running', tone: 'blue', icon: 'clock' },
  passed: { text: 'The check passed', tone: 'green', icon: 'check' },
  failed: { text: 'The check failed', tone: 'red', icon: 'close' },
};

const OLD_PASS: Mark = { text: 'Its last submission passed the check', tone: 'grey', icon: 'check' };

interface Mark {
  text: string;
  tone: string;
  icon: 'clock' | 'check' | 'close' | 'alert';
}

/** Where it stands. The daemon's own words for a review, or for what to do when stuck, name commands. */
export function standingOfTask({ id, state, detail, error, into, heldBecause }: Task): string {
  if (state === 'stuck' && error) return error.message;
  if (state === 'review' && !heldBecause) return `${id} is ready to land on ${into}.`;
  return detail ?? '';
}

export function Marks({ task: { state, check, verdict, flagged, conflicts } }: { task: Task }): JSX.Element {
  const warning = (text: string): Mark => ({ text, tone: 'amber', icon: 'alert' });
  // Its work may have moved on since, as into a conflict.
  const isOldPass = check?.state === 'passed' && (state === 'working' || state === 'stuck');
  const marks: (Mark | false | null)[] = [
    check ? (isOldPass ? OLD_PASS : CHECKS[check.state]) : state === 'review' && warning('No check is set'),
    verdict &&
      (verdict.approved
        ? { text: `${verdict.harness} approves`, tone: 'green', icon: 'check' }
        : { text: `${verdict.harness} has not approved`, tone: 'red', icon: 'close' }),
    flagged.length > 0 && warning(`Touches tests, CI or settings: ${someOf(flagged)}`),
    ...conflicts.map(({ task, files }) => warning(`Will conflict with ${task}: ${someOf(files)}`)),
  ];
  return (
    <ul class="marks">
      {marks.map(
        (mark) =>
          mark && (
            <li class={mark.tone}>
              <Icon name={mark.icon} />
              <span>{visible(mark.text)}</span>
            </li>
          ),
      )}
    </ul>
  );
}

/** A retry would not settle a request of its agent. */
export function mayRetry(task: Task): boolean {
  return needsPerson(task) && task.heldBecause !== 'waiting' && (task.state !== 'review' || task.heldBecause !== null);
}

export function RetryTask({ task: { id, since }, docked }: { task: Task; docked?: boolean }): JSX.Element {
  const retry = (): unknown =>
    act({ name: 'retry-task', body: { task: id, since }, subject: id, doing: `Retrying ${id}` });
  return (
    <ActionButton subject={id} look="primary" docked={docked} onAct={retry}>
      Retry
    </ActionButton>
  );
}
