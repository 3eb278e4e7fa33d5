// A button that acts. It takes no tap that was aimed at whatever stood in its place a moment ago.
import { signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { isUnderWay } from '../state/actions.js';
import { link } from '../state/live.js';

/** As long as a double tap may take. */
const SETTLE_MS = 500;
const isShifting = signal(false);
let settling: ReturnType<typeof setTimeout> | undefined;

/** Says that the content has moved. */
export function noteShift(): void {
  isShifting.value = true;
  clearTimeout(settling);
  settling = setTimeout(() => (isShifting.value = false), SETTLE_MS);
}

interface Props {
  subject: string;
  onAct: () => unknown;
  look?: 'primary' | 'danger';
  /** It is in the dock, which does not move with the content. */
  docked?: boolean;
  /** Something that it needs is missing. */
  lacking?: boolean;
  children: ComponentChildren;
}

export function ActionButton({ subject, onAct, look, docked, lacking, children }: Props): JSX.Element {
  const [isNew, setNew] = useState(true);
  useEffect(() => {
    const timer = setTimeout(setNew, SETTLE_MS, false);
    return () => clearTimeout(timer);
  }, []);
  const isOff = Boolean(lacking) || link.value !== 'live' || isUnderWay(subject);
  const isDeaf = isOff || isNew || (!docked && isShifting.value);
  // A key presses what has the focus, wherever that has moved. Its click has no count.
  const onClick = ({ detail }: MouseEvent): unknown => (detail === 0 ? isOff || isNew : isDeaf) || onAct();
  // Unlike `disabled`, this leaves the keyboard's focus where it is.
  return (
    <button type="button" class={`button ${look ?? ''} ${isOff ? 'off' : ''}`} aria-disabled={isDeaf} onClick={onClick}>
      {children}
    </button>
  );
}
