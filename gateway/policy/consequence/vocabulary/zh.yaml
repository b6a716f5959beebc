deeds:
  pay:
    alone: 支付, 付款, 购买, 購買, 下单, 下單, 转账, 轉帳, 捐款, 退款, 充值, 提现, 汇款, 立即预订, 结算, 续费, 缴费, 打款
    verbs: 提交, 确认, 確認, 送出
    objects: 订单, 訂單, 预订
    warnings: 扣款, 扣除, 收取
  delete:
    alone: 删除, 刪除, 移除, 销毁, 注销, 清除, 回收站, 垃圾桶, 撤销授权, 丢弃
    verbs: 取消, 清空, 关闭, 關閉
    objects: 订单, 訂單, 订阅, 訂閱, 账户, 账号, 帳戶, 文件夹, 数据, 记录, 回收站
    warnings: 无法恢复, 不可恢复, 无法撤销, 不可撤销, 永久
  send:
    alone: 发送, 發送, 傳送, 寄出, 回复, 回覆, 转发, 轉寄, 群发
    verbs: 提交, 添加, 发表
    objects: 评论, 評論, 留言
    warnings: 将发送
  share:
    alone: 分享, 共享, 共用, 邀请, 邀請, 授权
    verbs: 添加, 新增, 授予, 转让, 设为
    objects: 成员, 成員, 协作者, 权限, 權限, 管理员, 所有者
    warnings: 任何人都可
  publish:
    alone: 发布, 發布, 發佈, 发表, 發表, 上线, 部署, 公开, 上架
    warnings: 公开可见
  credentials:
    verbs: 修改, 更改, 重置, 重設, 變更, 更新, 设置, 创建, 生成, 启用, 停用, 关闭
    objects: 密码, 密碼, 密钥, 金鑰, 令牌, 两步验证, 双重验证
agreeing: 确定, 確定, 确认, 是, 好, 继续, 繼續, 同意, 提交
refusing: 取消, 否, 返回, 不要, 暂不
preparing: 草稿, 预览, 預覽, 购物车, 購物車, 搜索, 搜尋, 筛选, 登录, 下一步, 查看, 标记, 标为, 复制, 还原
undoable: 购物车, 購物車, 筛选, 篩選, 标签, 標籤, 收藏, 格式, 搜索
removing: 移除, 清除
boxes: 消息, 訊息, 回复, 评论
opening: 回复, 转发
postponing: 稍后, 成功
signing in: 登录
