import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Deed } from '../state/actions.js';
import type { Draft } from '../state/drafts.js';
import { ActionButton } from './button.js';

interface FieldProps {
  draft: Draft;
  label: string;
  rows?: number;
  /** It takes the focus as it appears. */
  eager?: boolean;
}

/** It grows with its text. Ctrl-Enter or Cmd-Enter presses the primary button of its form. */
export function Field({ draft, label, rows = 1, eager }: FieldProps): JSX.Element {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => void (eager && box.current?.focus()), []);
  useLayoutEffect(() => {
    if (!box.current) return;
    const { style } = box.current;
    style.height = 'auto';
    style.height = `${box.current.scrollHeight + 2}px`;
  }, [draft.text]);
  const onKeyDown = ({ key, ctrlKey, metaKey }: KeyboardEvent): void => {
    if (key === 'Enter' && (ctrlKey || metaKey))
      box.current?.closest('.form')?.querySelector<HTMLElement>('.primary, .danger')?.click();
  };
  return (
    <textarea
      ref={box}
      rows={rows}
      aria-label={label}
      placeholder={label}
      value={draft.text}
      onInput={({ currentTarget }) => draft.write(currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}

interface ComposerProps extends FieldProps {
  deed: (text: string) => Omit<Deed, 'subject'>;
  onSent?: () => unknown;
}

export function Composer({ deed, onSent, ...field }: ComposerProps): JSX.Element {
  const { draft } = field;
  const send = async (): Promise<unknown> =>
    (await draft.send({ ...deed(draft.text), subject: draft.name })) && onSent?.();
  return (
    <div class="form composer">
      <Field {...field} />
      <ActionButton subject={draft.name} look="primary" docked lacking={draft.isEmpty} onAct={send}>
        Send
      </ActionButton>
    </div>
  );
}
