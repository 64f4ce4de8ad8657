# Keylend's sample: an expense claim, from its draft to its payment.
entity: expense

schema:
  fields:
    purpose: { type: string, required: true, min_length: 1 }
    claimant: { type: string, required: true, min_length: 1 }
    amount: { type: number, required: true, min: 0.01 }
    category: { type: enum, values: [travel, meals, supplies, other], default: other }
    has_receipt: { type: boolean, default: false }
    paid_by: { type: string }
    refusal_reason: { type: string, min_length: 1 }

lifecycle:
  initial: draft
  states: [draft, submitted, approved, paid, refused]

create:
  emit:
    type: ExpenseDrafted
    payload: { amount: $fields.amount }

operations:
  attach_receipt:
    transitions:
      - { from: draft, to: draft }
    set:
      has_receipt: true

  submit:
    transitions:
      - { from: draft, to: submitted }
    preconditions:
      - name: receipt_over_25
        assert:
          any:
            - lte: [$fields.amount, 25]
            - eq: [$fields.has_receipt, true]
        message: a claim for more than 25 needs a receipt
    emits:
      - type: ExpenseSubmitted

  send_back:
    transitions:
      - { from: submitted, to: draft }
    emits:
      - type: ExpenseSentBack

  # Keylend fills in actor and actor_role, so an AI app can't claim to be a person.
  approve:
    arguments:
      fields:
        actor_role: { type: enum, values: [agent, human], required: true }
    transitions:
      - { from: submitted, to: approved }
    preconditions:
      - name: person_over_50
        assert:
          any:
            - lte: [$fields.amount, 50]
            - eq: [$args.actor_role, human]
        message: only a person approves a claim for more than 50
    emits:
      - type: ExpenseApproved
        payload: { amount: $fields.amount, role: $args.actor_role }

  refuse:
    arguments:
      fields:
        reason: { type: string, required: true, min_length: 1 }
    transitions:
      - { from: submitted, to: refused }
    set:
      refusal_reason: $args.reason
    emits:
      - type: ExpenseRefused
        payload: { reason: $args.reason }

  pay:
    arguments:
      fields:
        actor: { type: string, required: true }
    transitions:
      - { from: approved, to: paid }
    set:
      paid_by: $args.actor
    emits:
      - type: ExpensePaid
        payload: { amount: $fields.amount }
