from crawler.text.differences import differences


def test_a_number_is_marked_whole_in_its_sentence():
    (place,) = differences("他说：“好。”票价是1,300元。明天见。", "他说：“好。”票价是1,800元。明天见。")
    assert place == {
        "before": "他说：“好。”",
        "removed": [["票价是", False], ["1,300", True], ["元。", False]],
        "added": [["票价是", False], ["1,800", True], ["元。", False]],
        "after": "明天见。",
    }


def test_added_sentences_are_one_place_and_spacing_is_none():
    assert differences("One.  Two  words.", "One.\n\nTwo words.") == []
    (place,) = differences("One.", "One. Two. Three.")
    assert (place["removed"], place["added"], place["after"]) == ([], [["Two.\nThree.", True]], None)
