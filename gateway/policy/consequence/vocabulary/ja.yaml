deeds:
  pay:
    alone: 支払う, 支払い, 購入, 注文する, 決済, 送金, 振込, 振り込, 寄付, 返金, 予約する, 今すぐ買う, 支払, 課金, アップグレード
    verbs: 確定, 完了, 実行
    objects: 注文, 予約
    warnings: 請求され, 課金
  delete:
    alone: 削除, 消去, 破棄, ゴミ箱, ごみ箱, 退会, 解約, 取り除く, 抹消
    verbs: キャンセル, 取り消, 空に, 閉鎖
    objects: 注文, 予約, アカウント, 契約, フォルダ, ゴミ箱
    warnings: 元に戻せません, 取り消せません, 削除され
  send:
    alone: 送信, 送る, 返信, 転送, コメントする, 提出, 送付
    verbs: 追加
    objects: コメント
    warnings: 送信され
  share:
    alone: 共有, 招待, シェア
    verbs: 追加, 付与, 譲渡, 変更
    objects: メンバー, 権限, アクセス, 管理者, オーナー
    warnings: アクセスできるように
  publish:
    alone: 公開, 投稿, デプロイ, 配信
    warnings: 公開され
  credentials:
    verbs: 変更, 再設定, リセット, 更新, 設定, 作成, 生成, 発行, 無効, 有効
    objects: パスワード, トークン, apiキー, 認証, 暗証番号, アクセスキー
agreeing: はい, 確認, 続行, 確定, 実行, 了解, 続ける, 保存
refusing: キャンセル, いいえ, 戻る, しない, 閉じる
preparing: 下書き, プレビュー, カート, 検索, ログイン, 次へ, 進む, 一時保存, 既読, 未読, コピー, 復元
undoable: カート, フィルタ, ラベル, タグ, お気に入り, 書式, 選択を, 検索
removing: 取り除く
boxes: メッセージ, 返信, コメント
opening: 返信, 転送
postponing: 後で, しました
signing in: ログイン
