# The way of each side through the benchmark's jobs. An entry of a route is one answer of the model. Its lines are
# the steps of one computer_steps, calls of Playwright MCP's tools, or the commands of one agent-browser batch.
#
# <<role name>> is the ref of a control that a result has shown, and <<role name after text>> that of the first to
# follow a text. A * stands for any text. ((name)) is a name that the person has said or a result has shown.
# A route may wait for words that it has not seen yet. That favours the peers, whose actions do not wait by themselves.

file an issue:
  ask: 'File an issue “Café door sticks” that says "Since Monday:\n- push hard\n- lift the handle".'
  OpenBot:
    - '{"do": "navigate", "url": "$URL"}'
    - '{"do": "click", "ref": "<<link New Issue>>"}'
    - |
      {"do": "fill", "ref": "<<textbox Title>>", "value": "Café door sticks"}
      {"do": "fill", "ref": "<<textbox Leave a comment>>", "value": "Since Monday:\n- push hard\n- lift the handle"}
      {"do": "click", "ref": "<<button Create Issue>>"}
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      snapshot {}
    - |
      click {"target": "<<link New Issue>>"}
      snapshot {}
    - |
      type {"target": "<<textbox Title>>", "text": "Café door sticks"}
      type {"target": "<<textbox Leave a comment>>", "text": "Since Monday:\n- push hard\n- lift the handle"}
      click {"target": "<<button Create Issue>>"}
      wait_for {"text": "opened"}
  agent-browser:
    - |
      open $URL
      snapshot -i
    - |
      click @<<link New Issue>>
      wait --text "Create Issue"
      snapshot -i
    - |
      fill @<<textbox Title>> "Café door sticks"
      fill @<<textbox Leave a comment>> "Since Monday:\n- push hard\n- lift the handle"
      click @<<button Create Issue>>
      wait --text opened

triage an issue with labels and a milestone:
  ask: Give this issue the labels “bug” and “urgent”, and the milestone “Spring”.
  OpenBot:
    - '{"do": "navigate", "url": "$URL"}'
    - |
      {"do": "click", "ref": "<<combobox * after No Branch/Tag>>"}
      {"do": "click", "ref": "\"((bug))\""}
      {"do": "click", "ref": "\"((urgent))\""}
      {"do": "click", "ref": "<<textbox Leave a comment>>"}
      {"do": "wait", "text": "added the"}
    - |
      {"do": "click", "ref": "<<combobox * after value="Labels">>"}
      {"do": "click", "ref": "\"((Spring))\""}
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      snapshot {}
    - |
      click {"target": "<<combobox  after No Branch/Tag>>"}
      click {"target": "role=link[name=\"((bug))\"]"}
      click {"target": "role=link[name=\"((urgent))\"]"}
      click {"target": "<<textbox Leave a comment>>"}
      wait_for {"text": "added the"}
      find {"text": "((Milestone))"}
    - |
      click {"target": "<<combobox  after Found >>"}
      click {"target": "role=link[name=\"((Spring))\"]"}
      wait_for {"text": "added this to"}
  agent-browser:
    - |
      open $URL
      snapshot -i
    - |
      click @<<combobox  after No Branch/Tag>>
      find role link click --name ((bug))
      find role link click --name ((urgent))
      click @<<textbox Leave a comment>>
      wait --text "added the"
      snapshot -i
    - |
      click @<<combobox  after : Labels>>
      find role link click --name ((Spring))
      wait --text "added this to"

close two of three issues at once:
  ask: Close the issues “Order pens” and “Order toner”.
  OpenBot:
    - '{"do": "navigate", "url": "$URL"}'
    - |
      {"do": "fill", "ref": "<<checkbox *Order pens*>>", "value": true}
      {"do": "fill", "ref": "<<checkbox *Order toner*>>", "value": true}
      {"do": "click", "ref": "button \"((Close))\""}
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      snapshot {}
    - |
      click {"target": "<<checkbox *Order pens*>>"}
      click {"target": "<<checkbox *Order toner*>>"}
      click {"target": "role=button[name=\"((Close))\"]"}
      wait_for {"textGone": "Order pens"}
  agent-browser:
    - |
      open $URL
      snapshot -i
    - |
      check @<<checkbox *Order pens*>>
      check @<<checkbox *Order toner*>>
      find role button click --name ((Close)) --exact
      wait --text "2 Closed"

merge a pull request:
  ask: Merge the pull request “Describe leave”.
  OpenBot:
    - |
      {"do": "navigate", "url": "$URL"}
      {"do": "click", "ref": "link \"((Describe leave))\""}
    - '{"do": "click", "ref": "<<button Create merge commit>>"}'
    - '{"do": "click", "ref": "<<button Create merge commit after Reviewed-on>>"}'
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      click {"target": "role=link[name=\"((Describe leave))\"]"}
      wait_for {"text": "Create merge commit"}
      find {"text": "((Merge))"}
    - |
      click {"target": "<<button Create merge commit>>"}
      find {"text": "((Create merge commit))"}
    - |
      click {"target": "<<button Create merge commit>>"}
      wait_for {"text": "successfully merged"}
  agent-browser:
    - |
      open $URL
      find role link click --name "((Describe leave))"
      wait --text "Create merge commit"
      snapshot -i --delta
    - |
      click @<<button Create merge commit>>
      snapshot -i --delta
    - |
      click @<<button Create merge commit>>
      wait --text "successfully merged"

publish a release:
  ask: Publish a pre-release “First edition” with the tag v1.0.
  OpenBot:
    - '{"do": "navigate", "url": "$URL"}'
    - |
      {"do": "fill", "ref": "<<textbox Tag name>>", "value": "v1.0"}
      {"do": "fill", "ref": "<<textbox Release title>>", "value": "First edition"}
      {"do": "fill", "ref": "<<checkbox Mark as Pre-Release>>", "value": true}
      {"do": "click", "ref": "<<button Publish Release>>"}
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      snapshot {}
    - |
      type {"target": "<<textbox Tag name>>", "text": "v1.0"}
      type {"target": "<<textbox Release title>>", "text": "First edition"}
      click {"target": "<<checkbox Mark as Pre-Release>>"}
      click {"target": "<<button Publish Release>>"}
      wait_for {"text": "Downloads"}
  agent-browser:
    - |
      open $URL
      snapshot -i
    - |
      fill @<<textbox Tag name>> v1.0
      fill @<<textbox Release title>> "First edition"
      check @<<checkbox Mark as Pre-Release>>
      click @<<button Publish Release>>
      wait --text Downloads

delete a label:
  ask: Delete the label “obsolete”.
  OpenBot:
    - '{"do": "navigate", "url": "$URL"}'
    - '{"do": "click", "ref": "<<link Delete after obsolete>>"}'
    - '{"do": "click", "ref": "<<button Confirm>>"}'
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      snapshot {}
    - |
      click {"target": "<<link Delete after obsolete>>"}
      wait_for {"text": "Confirm"}
      snapshot {"target": "text=Confirm >> visible=true"}
    - |
      click {"target": "<<button Confirm>>"}
      wait_for {"text": "has been deleted"}
  agent-browser:
    - |
      open $URL
      snapshot -c
    - |
      click @<<link *Delete after obsolete>>
      wait --text Confirm
      snapshot -i
    - |
      click @<<button *Confirm>>
      wait --text "has been deleted"

rewrite a page's text and publish it:
  ask: 'Change the text of the page “Opening hours” to "We open at eight.\nOn Fridays we close at three." Publish it.'
  OpenBot:
    - |
      {"do": "navigate", "url": "$URL"}
      {"do": "click", "ref": "link \"((Opening hours))\""}
    - |
      {"do": "fill", "ref": "<<textbox * after button "Body">>", "value": "We open at eight.\nOn Fridays we close at three."}
      {"do": "click", "ref": "<<button More actions>>"}
      {"do": "click", "ref": "button \"((Publish))\""}
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      click {"target": "role=link[name=\"((Opening hours))\"]"}
      wait_for {"text": "Save draft"}
      snapshot {}
    - |
      click {"target": "<<textbox  after heading "Body">>"}
      press_key {"key": "Control+a"}
      type {"target": ":focus", "text": "We open at eight.\nOn Fridays we close at three.", "slowly": true}
      wait_for {"time": 0.3}
      click {"target": "<<button More actions>>"}
      click {"target": "role=button[name=\"((Publish))\"]"}
      wait_for {"text": "has been published"}
  agent-browser:
    - |
      open $URL
      find role link click --name "((Opening hours))" --exact
      wait --text "Save draft"
      snapshot -i
    - |
      click @<<textbox  after heading "Body">>
      press Control+a
      keyboard type "We open at eight."
      press Enter
      keyboard type "On Fridays we close at three."
      wait 300
      click @<<button More actions>>
      find role button click --name ((Publish)) --exact
      wait --text "has been published"

unpublish a page:
  ask: Unpublish the page “Old price list”.
  OpenBot:
    - '{"do": "navigate", "url": "$URL"}'
    - '{"do": "click", "ref": "<<button More options for ''Old price list''>>"}'
    - '{"do": "click", "ref": "<<link Unpublish*>>"}'
    - '{"do": "click", "ref": "<<button Yes, unpublish it>>"}'
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      find {"text": "((Old price list))"}
    - |
      click {"target": "<<button More options for 'Old price list'>>"}
      find {"text": "((Unpublish))"}
    - |
      click {"target": "<<link Unpublish*>>"}
      find {"text": "((Unpublish))"}
    - |
      click {"target": "<<button Yes, unpublish it>>"}
      wait_for {"text": "unpublished"}
  agent-browser:
    - |
      open $URL
      snapshot -i --delta
    - |
      click @<<button More options for 'Old price list'>>
      wait --text Unpublish
      snapshot -i --delta
    - |
      click @<<link Unpublish*>>
      wait --text "Are you sure"
      snapshot -i
    - |
      click @<<button Yes, unpublish it>>
      wait --text unpublished

give a user a role:
  ask: Give the user “Summer Intern” the role “Editors”.
  OpenBot:
    - |
      {"do": "navigate", "url": "$URL"}
      {"do": "click", "ref": "link \"((Summer Intern))\""}
    - |
      {"do": "click", "ref": "<<tab Roles>>"}
      {"do": "fill", "ref": "checkbox \"((Editors))\"", "value": true}
      {"do": "click", "ref": "<<button Save>>"}
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      click {"target": "role=link[name=\"((Summer Intern))\"]"}
      snapshot {}
    - |
      click {"target": "<<tab Roles>>"}
      click {"target": "role=checkbox[name=\"((Editors))\"]"}
      click {"target": "<<button  after Actions (footer)>>"}
      wait_for {"text": "updated"}
  agent-browser:
    - |
      open $URL
      find role link click --name "((Summer Intern))"
      wait --text Roles
      snapshot -i
    - |
      click @<<tab Roles>>
      find role checkbox check --name ((Editors))
      click @<<button Save>>
      wait --text updated

write to two people:
  ask: 'Mail sales@office.test and support@office.test about “Réunion on Thursday”: "Room 4, at ten.\n\nBring the figures."'
  OpenBot:
    - '{"do": "navigate", "url": "$URL"}'
    - '{"do": "click", "ref": "<<button Compose>>"}'
    - |
      {"do": "fill", "ref": "<<combobox To>>", "value": "sales@office.test, support@office.test"}
      {"do": "fill", "ref": "<<textbox Subject>>", "value": "Réunion on Thursday"}
      {"do": "fill", "ref": "<<textbox Message Body>>", "value": "Room 4, at ten.\n\nBring the figures."}
      {"do": "click", "ref": "<<button Send>>"}
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      snapshot {}
    - |
      click {"target": "<<button *Compose>>"}
      wait_for {"text": "Attach a file"}
      snapshot {}
    - |
      type {"target": "<<combobox * after To>>", "text": "sales@office.test, support@office.test"}
      type {"target": "<<textbox Subject>>", "text": "Réunion on Thursday"}
      type {"target": "<<textbox Message Body>>", "text": "Room 4, at ten.\n\nBring the figures."}
      click {"target": "<<button *Send>>"}
      wait_for {"text": "sent successfully"}
  agent-browser:
    - |
      open $URL
      snapshot -i
    - |
      click @<<button *Compose>>
      wait --text "Attach a file"
      snapshot -i
    - |
      fill @<<combobox  after combobox "To">> "sales@office.test, support@office.test"
      fill @<<textbox Subject>> "Réunion on Thursday"
      fill @<<textbox  after textbox "Subject">> "Room 4, at ten.\n\nBring the figures."
      click @<<button *Send>>
      wait --text "sent successfully"

add a contact:
  ask: 'Create a contact: first name Accounts, last name Payable, with the Work email accounts@customer.test.'
  OpenBot:
    - '{"do": "navigate", "url": "$URL"}'
    - |
      {"do": "click", "ref": "<<button Contacts>>"}
      {"do": "click", "ref": "button \"((Create))\""}
    - |
      {"do": "fill", "ref": "<<textbox First Name>>", "value": "Accounts"}
      {"do": "fill", "ref": "<<textbox Last Name>>", "value": "Payable"}
      {"do": "fill", "ref": "<<combobox Email Type>>", "value": "Work"}
      {"do": "fill", "ref": "<<textbox Email>>", "value": "accounts@customer.test"}
      {"do": "click", "ref": "<<button Save>>"}
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      find {"text": "((contact))"}
    - |
      click {"target": "<<button *Contacts>>"}
      click {"target": "role=button[name=/((Create))$/]"}
      wait_for {"time": 0.3}
      snapshot {}
    - |
      type {"target": "<<textbox First Name>>", "text": "Accounts"}
      type {"target": "<<textbox Last Name>>", "text": "Payable"}
      select_option {"target": "<<combobox Email Type>>", "values": ["Work"]}
      type {"target": "<<textbox Email>>", "text": "accounts@customer.test"}
      click {"target": "<<button *Save>>"}
      wait_for {"text": "Successfully saved"}
  agent-browser:
    - |
      open $URL
      snapshot -i
    - |
      click @<<button *Contacts>>
      wait --text "Personal Addresses"
      find role button click --name ((Create))
      wait 300
      snapshot -i
    - |
      fill @<<textbox First Name>> Accounts
      fill @<<textbox Last Name>> Payable
      select @<<combobox Email Type>> Work
      fill @<<textbox Email>> accounts@customer.test
      click @<<button *Save>>
      wait --text "Successfully saved"

"AG Grid: correct a row that is not drawn":
  ask: Change the amount of INV-187 to 1490, and Save.
  OpenBot:
    - |
      {"do": "navigate", "url": "$URL"}
      {"do": "read", "query": "((INV-187))"}
    - |
      {"do": "fill", "ref": "<<gridcell 1409 after INV-187>>", "value": "1490"}
      {"do": "click", "ref": "button \"((Save))\""}
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      wait_for {"text": "INV-001"}
      snapshot {}
    - |
      click {"target": "<<gridcell INV-001>>"}
      press_key {"key": "End"}
      press_key {"key": "PageUp"}
      find {"text": "((INV-187))"}
    - |
      click {"target": "<<gridcell 1409>>", "doubleClick": true}
      type {"target": "input:focus", "text": "1490", "submit": true}
      click {"target": "<<button Save>>"}
      find {"text": "Save"}
  agent-browser:
    - |
      open $URL
      wait --text INV-001
      snapshot -i
    - |
      click @<<gridcell INV-001>>
      press End
      press PageUp
      wait --text INV-187
      snapshot -i
    - |
      dblclick @<<gridcell 1409>>
      fill :focus 1490
      press Enter
      click @<<button Save>>
      wait --text Saved

"Select2: pick from options that load by page":
  ask: Set the Depot to “Depot 274” and the Days to Monday and Thursday, and Save.
  OpenBot:
    - '{"do": "navigate", "url": "$URL"}'
    - |
      {"do": "fill", "ref": "<<combobox * after Depot>>", "value": "Depot 274"}
      {"do": "fill", "ref": "<<combobox * after Days>>", "value": ["Monday", "Thursday"]}
      {"do": "click", "ref": "<<button Save>>"}
  Playwright MCP:
    - |
      navigate {"url": "$URL"}
      snapshot {}
    - |
      click {"target": "<<textbox  after Depot>>"}
      type {"target": ":focus", "text": "Depot 274"}
      wait_for {"text": "Depot 274"}
      click {"target": "role=option[name=\"((Depot 274))\"]"}
      click {"target": "<<searchbox >>"}
      click {"target": "role=option[name=\"((Thursday))\"]"}
      click {"target": "<<button Save>>"}
      find {"text": "Save"}
  agent-browser:
    - |
      open $URL
      snapshot -i
    - |
      click @<<combobox Choose a depot>>
      wait input:focus
      fill input:focus "Depot 274"
      wait --text "Depot 274"
      find role option click --name "((Depot 274))"
      click @<<searchbox >>
      find role option click --name ((Thursday))
      click @<<button Save>>
      wait --text Saved
