// The foot of the screen, where the thumb is: receipts, and what can be done here.
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { needsPerson, type Task } from '../../../protocol/task.js';
import { visible } from '../../../text/strings.js';
import { stageOf } from '../../../ui/top/tasks/order.js';
import type { Receipt } from '../../wire.js';
import { dismiss, slips, type Slip } from '../state/actions.js';
import { model } from '../state/live.js';
import { hrefOf } from '../state/route.js';
import { Icon } from './bits.js';
import { noteShift } from './button.js';
import { standingOfTask } from './task-facts.js';

export function Dock({ children }: { children?: ComponentChildren }): JSX.Element {
  const list = useRef<HTMLDivElement>(null);
  // Where they do not all fit, the newest shows.
  useLayoutEffect(() => {
    list.current?.scrollTo(0, list.current.querySelector<HTMLElement>('.receipt:last-child')?.offsetTop ?? 0);
  }, [slips.value]);
  // Receipts lie over the content, so one that goes may bare a button.
  useLayoutEffect(noteShift, [slips.value.length]);
  return (
    <div class="dock">
      <div class="receipts" role="status" aria-atomic="false" ref={list}>
        {slips.value.map((slip) => (
          <ReceiptLine key={slip.subject} slip={slip} />
        ))}
      </div>
      {children && <div class="bar">{children}</div>}
    </div>
  );
}

export function Back(): JSX.Element {
  return (
    <a class="button square" href={hrefOf({ to: 'home' })} aria-label="Back to what needs you">
      <Icon name="back" />
    </a>
  );
}

function ReceiptLine({ slip }: { slip: Slip }): JSX.Element {
  const { receipts, tasks } = model.value;
  const task = tasks[slip.task ?? ''];
  const {
    text,
    failed,
    waits = slip.isPending,
  } = receipts[slip.message ?? ''] ?? (task ? progressOf(slip, task) : slip);
  return (
    <div class={`receipt ${waits ? 'blue' : failed ? 'red' : 'green'}`}>
      <Icon name={waits ? 'clock' : failed ? 'alert' : 'check'} />
      <p class="plain">{visible(text)}</p>
      {!slip.isPending && (
        <button type="button" aria-label="Hide this receipt" onClick={() => dismiss(slip)}>
          <Icon name="close" />
        </button>
      )}
    </div>
  );
}

function progressOf({ text }: Receipt, task: Task): Receipt {
  const { id, state, error } = task;
  if (task.landedAs) return { text: `${text} ${id} has landed on ${task.into} as ${task.landedAs.slice(0, 7)}.` };
  const stands = state === 'review' ? '' : (standingOfTask(task).split('\n')[0] ?? '').slice(0, 200);
  const failed =
    (needsPerson(task) && state !== 'review') || (state === 'working' && error !== null) || state === 'cancelled';
  return { text: `${text} ${id} is ${state === 'review' ? 'in review' : stageOf(task)}. ${stands}`, failed };
}
