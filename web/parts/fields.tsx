// Fields whose values live in the address.
import type { ComponentProps, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { compareText, oneLine } from "../../src/base/text.ts";
import { currentAddress, narrowedAddress } from "../address.ts";

const TYPING_MS = 200;

interface InputProps
  extends Pick<ComponentProps<"input">, "id" | "min" | "max" | "placeholder" | "aria-label" | "onKeyUp"> {
  readonly type: "search" | "date";
  readonly read: () => string;
  readonly write: (value: string) => void;
}

/** Follows the address even while it has the focus. Part of a date counts as none, and is wiped on leaving the field. */
export function AddressInput({ read, write, type, ...attributes }: InputProps): VNode {
  const input = useRef<HTMLInputElement>(null);
  const typing = useRef<number | undefined>(undefined);
  const typed = (): string => (input.current?.validity.valid ? input.current.value : "");

  function commit(): void {
    clearTimeout(typing.current);
    if (typing.current !== undefined && typed() !== read()) write(typed());
    typing.current = undefined;
  }

  useLayoutEffect(() => {
    function follow(): void {
      if (input.current && typing.current === undefined && typed() !== read()) input.current.value = read();
    }
    follow();
    addEventListener("hashchange", follow);
    return () => {
      clearTimeout(typing.current);
      removeEventListener("hashchange", follow);
    };
  }, []);

  return (
    <input
      {...attributes}
      ref={input}
      type={type as "text"}
      onInput={() => {
        clearTimeout(typing.current);
        typing.current = window.setTimeout(commit, TYPING_MS);
      }}
      onKeyDown={({ key }) => key === "Enter" && commit()}
      onBlur={({ currentTarget }) => {
        commit();
        if (!currentTarget.validity.valid) currentTarget.value = "";
      }}
    />
  );
}

interface SelectProps {
  readonly name: string;
  readonly label: string;
  /** What no choice is called. */
  readonly any: string;
  readonly options: readonly string[];
}

export function AddressSelect({ name, label, any, options }: SelectProps): VNode | null {
  const value = currentAddress().params.get(name) ?? "";
  const offered = [...new Set([...options, value])].filter(Boolean);
  if (offered.length === 0) return null;
  return (
    <select
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => location.assign(narrowedAddress({ [name]: currentTarget.value }))}
    >
      <option value="">{any}</option>
      {offered.map((option) => (
        <option key={option} value={option}>
          {oneLine(option)}
        </option>
      ))}
    </select>
  );
}

type Owned = readonly { readonly owner: string | null; readonly tier: string | null }[];

export function OwnerAndTierFields({ services }: { readonly services: Owned }): VNode {
  const valuesOf = (key: "owner" | "tier"): string[] => services.flatMap((one) => one[key] ?? []).sort(compareText);
  return (
    <>
      <AddressSelect name="owner" label="Owner" any="All owners" options={valuesOf("owner")} />
      <AddressSelect name="tier" label="Tier" any="All tiers" options={valuesOf("tier")} />
    </>
  );
}

function nameWanted(): string {
  return currentAddress().params.get("name") ?? "";
}

/** Whether the name filter lets a name through. */
export function nameFilter(): (name: string) => boolean {
  const wanted = nameWanted().trim().toLowerCase();
  return (name) => name.toLowerCase().includes(wanted);
}

export function Filters({ services, states }: { readonly services: Owned; readonly states: readonly string[] }): VNode {
  return (
    <div class="chips filters">
      <OwnerAndTierFields services={services} />
      <AddressSelect name="state" label="State" any="All states" options={states} />
      <AddressInput
        type="search"
        placeholder="Name"
        aria-label="Name"
        read={nameWanted}
        write={(name) => location[nameWanted() ? "replace" : "assign"](narrowedAddress({ name }))}
      />
    </div>
  );
}
